// The shade pass of photons. A photon goes from a lamp by way of mirrors and lenses, and is stored where
// it first lands on something that scatters it. One that lands with no such detour is dropped, since
// shadow rays bring that light. Its Path's `bounce_distance` is the whole way from the lamp.

// #import shading/random
// #import trace/parking
// #import trace/portals
// #import trace/bsdf
// #import trace/media
// #import trace/spawn_ray
// #import trace/photon_rows

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let slot = queued_ray(id.x);
        var path = follow_photon(load_path(slot, 0u), rays[slot].hit);
        path.ray.width = -1e-20;
        send(path, 0u);
        check_loops();
    }
}

fn follow_photon(arriving: Path, hit: Hit) -> Path {
    let is_lost = hit.instance == NOTHING || arriving.layers >= MAX_LAYERS || arriving.bounces > job.bounces;
    if is_lost || first_crossing(arriving.ray, hit.distance).portal != NOTHING {
        return ended(arriving);
    }
    let interaction = interaction_of(arriving.ray, hit, 0.0);
    let boundary = boundary_at(interaction, hit, arriving.media);
    let m = boundary.material;
    var s = interaction.surface;
    var path = arriving;
    path.throughput *= boundary.transmittance;
    path.bounce_distance += hit.distance;
    path.media = boundary.here;

    let seed = hash(job.seed + 8u * path.bounces + 2048u * path.layers);
    let u = sobol(job.first_sample + path.slot, seed);

    // Go straight through holes and panes. Until the first detour, so does what casts no shadow.
    let flags = load_instance(hit.instance).flags;
    let is_ignored = (flags & CASTS_SHADOWS) == 0u && path.bounces == 0u;
    let is_pane = is_solid(m) && !is_frosted(m) && (flags & LENS) == 0u;
    if is_ignored || is_pane || u.x >= m.opacity {
        path.throughput *= select(vec3f(1.0), shadow_transmittance(m, s), is_pane && !is_ignored);
        path.ray = spawn_ray(interaction, path.ray.direction, true);
        path.layers++;
        return path;
    }

    // Sample the BSDF. If that gives a delta lobe the photon goes on, and otherwise it lands.
    s.normal = facing(s.normal, s.view);
    let frame = specular_frame(m, s.normal);
    let bsdf = bsdf_of(m, s, frame);
    let sample = sample_bsdf(bsdf, s.view * frame, vec3f(0.5, 0.5, u.y));
    if sample.pdf > 0.0 || max_component(sample.value) == 0.0 {
        if path.bounces > 0u && receives_photons(bsdf) {
            let power = path.throughput * photon_power(path) / max(1.0 - delta_probability(bsdf), 1e-3);
            store_photon(path.slot, s.position, power, s.view, s.geometric);
        }
        return ended(path);
    }

    // Refraction scales radiance by 1 / ior², but not the power that a photon carries.
    let is_transmitted = sample.direction.z < 0.0;
    let is_refracted = is_transmitted && is_solid(m);
    let is_detour = is_refracted || !is_transmitted;
    path.throughput *= sample.value * select(1.0, bsdf.dielectric.ior * bsdf.dielectric.ior, is_refracted);
    path.throughput *= f32(!is_detour || (flags & CASTER) != 0u || path.bounces > 0u);
    path.ray = spawn_ray(interaction, normalize(frame * sample.direction), is_transmitted);
    path.media = select(boundary.here, boundary.beyond, is_refracted);
    path.bounces += u32(is_detour);
    path.layers += u32(!is_detour);
    return path;
}

// What its share of the lamp would give a surface that faced it, as far away as the photon has come.
fn photon_power(path: Path) -> vec3f {
    let emitted = load_emitted_photon(path.slot);
    let lamp = lamps[emitted.lamp];
    let distance = path.bounce_distance;
    let area = emitted.measure * select(distance * distance, 1.0, is_sun(lamp));
    return PI * area * punctual_light(lamp, is_sun(lamp), lamp.position + distance * emitted.direction).light;
}
