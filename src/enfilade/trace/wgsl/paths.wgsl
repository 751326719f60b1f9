// A path: a ray from the camera, and all that it must remember as it bounces.
//
// A recursive ray tracer keeps this in its local variables. A wavefront stops after every ray, so it
// keeps them in a buffer. Each camera ray has a *slot* there, and one in `radiance` for its light.

// #import trace/queues
// #import trace/path_packing

struct Path {
    ray: Ray,
    slot: u32,
    throughput: vec3f,        // the fraction of this ray's light that reaches the pixel; 0 once ended
    bounces: u32,
    layers: u32,              // see-through surfaces crossed, which are not bounces
    is_reflected: bool,       // it has come by way of a mirror
    media: vec3u,             // the clear solids that it is in; see media.wgsl

    space: u32,               // whose coordinates the ray is in
    exit_portal: u32,         // or NO_PORTAL. If it is about to leave by one, it is in that one's.
    portal_level: f32,        // how many portals in a row it has crossed

    // Of Whitted's tracer.
    stack_size: u32,          // rays that wait on the slot's stack
    skips_emitters: bool,     // they were already counted as highlights
    is_on_outline: bool,

    // Of the path tracer.
    bsdf_pdf: f32,            // of the last bounce's direction; 0 if light sampling could not find it
    bounce_distance: f32,     // from that bounce to the ray's origin
    has_diffuse_bounce: bool, // in Whitted's tracer too, for any bounce that `is_blurred`
    follows_receiver: bool,   // it has met only what photons could follow, since a surface that gathers them
    is_caustic: bool,         // and photons from the sky's lamps would come this way
    has_crossed_portal: bool, // since the last bounce
    portals_left: u32,        // through which that bounce's light sampling could still have looked

    // Of a shadow ray that crosses portals.
    portal_keys: u32,
    ends_at_sky: bool,
}

const NO_PORTAL = 0xffffu;

@group(0) @binding(11) var<storage, read_write> radiance: array<vec4f>;

// Adds the light that the path's ray has found to its slot.
fn add_light(path: Path, light: vec3f) {
    radiance[path.slot] += vec4f(path.throughput * light, 0.0);
}

fn is_ended(path: Path) -> bool {
    return !(max_component(path.throughput) > 0.0);
}

fn ended(path: Path) -> Path {
    var result = path;
    result.throughput = vec3f(0.0);
    return result;
}
