// What goes into the photon pass, and what comes out. caustics.py and photon_map.py have the other ends.

// #import trace/paths

@group(0) @binding(25) var emitted_photons: texture_2d<u32>;

struct EmittedPhoton {
    origin: vec3f,
    lamp: u32,
    direction: vec3f,
    measure: f32,  // the solid angle of its lamp's light that it stands for; for a sun, the area
}

fn load_emitted_photon(slot: u32) -> EmittedPhoton {
    let start = fetch(emitted_photons, 2u * slot);
    let heading = fetch(emitted_photons, 2u * slot + 1u);
    return EmittedPhoton(start.xyz, u32(start.w), heading.xyz, heading.w);
}

// `to_lamp` is the way that it came from, and `normal` is on that side.
fn store_photon(slot: u32, position: vec3f, power: vec3f, to_lamp: vec3f, normal: vec3f) {
    radiance[slot] = vec4f(position, 0.0);
    radiance[slot + job.slot_capacity] = vec4f(power, 0.0);
    radiance[slot + 2u * job.slot_capacity] = vec4f(to_lamp, 0.0);
    radiance[slot + 3u * job.slot_capacity] = vec4f(normal, 0.0);
}
