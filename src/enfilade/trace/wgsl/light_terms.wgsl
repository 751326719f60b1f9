// The terms whose sum is a pixel. Their names matter only to the pixel inspector; see recording.wgsl.

// #import trace/paths

// The first three are in the order of next_event.wgsl's kinds of light.
const LAMP_LIGHT = 0u;
const EMITTER_LIGHT = 1u;
const BACKGROUND_LIGHT = 2u;
const EMITTED_LIGHT = 3u;  // by the surface that the ray has hit
const AMBIENT_LIGHT = 4u;
const CAUSTIC_LIGHT = 5u;
const FOG_LIGHT = 6u;
const PORTAL_HAZE = 7u;
const FAR_LIGHT = 8u;      // that a shadow ray has brought through portals

fn add_term(term: u32, path: Path, light: vec3f) {
    add_light(path, light);
    record_term(path.slot, term, path.throughput * light);
}
