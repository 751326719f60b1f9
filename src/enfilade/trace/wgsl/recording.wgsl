// The hooks by which the shade passes tell the pixel inspector what they do. They only watch: nothing that
// they work out goes back into the picture. An ordinary render has no_recording.wgsl in their place.

// #import trace/event_log

const NO_ROW = vec4f(0.0);

// What the next shadow rays are aimed at: a term of light_terms.wgsl, and which lamp if that is known.
var<private> aimed_term: u32;
var<private> aimed_lamp: u32;

// A ray has been intersected, and is about to be shaded. The events until the next are this one's.
fn record_ray(path: Path) {
    log_path(RAY_EVENT, path);
}

fn record_portal_shadow_ray(shadow: Path) {
    log_path(PORTAL_SHADOW_RAY_EVENT, shadow);
}

fn log_path(kind: u32, path: Path) {
    let start = vec4f(path.ray.origin, path.ray.t_max);
    let heading = vec4f(path.ray.direction, f32(path.bounces));
    log_event(kind, path.slot, path.stack_size, start, heading, vec4f(path.throughput, path.bsdf_pdf));
}

fn record_portal(path: Path, crossing: Crossing) {
    log_event(PORTAL_EVENT, path.slot, crossing.portal, vec4f(crossing.distance), NO_ROW, NO_ROW);
}

fn record_surface(path: Path, hit: Hit, interaction: SurfaceInteraction) {
    let s = interaction.surface;
    let place = vec4f(s.position, hit.distance * depth_bias_factor(hit.instance));
    let normal = vec4f(s.normal, f32(s.front));
    log_event(SURFACE_EVENT, path.slot, hit.instance, place, normal, vec4f(s.geometric, as_float(hit.face)));
    let m = interaction.material;
    log_event(MATERIAL_EVENT, path.slot, u32(is_shadow_catcher(m)), vec4f(m.color, 0.0), vec4f(s.uv, 0.0, 0.0), NO_ROW);
}

// `light` is what the slot gains, with the throughput in it.
fn record_term(slot: u32, term: u32, light: vec3f) {
    log_term(slot, term, NOTHING, light);
}

fn record_source(term: u32, lamp: u32) {
    aimed_term = term;
    aimed_lamp = lamp;
}

// The light of that source, if it needs no shadow ray.
fn record_unshadowed(slot: u32, light: vec3f) {
    log_term(slot, aimed_term, aimed_lamp, light);
}

fn log_term(slot: u32, term: u32, lamp: u32, light: vec3f) {
    if !all(light == vec3f(0.0)) {
        log_event(TERM_EVENT, slot, term, vec4f(light, as_float(lamp)), NO_ROW, NO_ROW);
    }
}

// A ray to that source, with the light that it would bring. `entry` is its place in the shadow queue, by which
// record_blockers.wgsl will say what became of it; or NOTHING if it is to cross portals.
fn record_shadow_ray(slot: u32, entry: u32, ray: Ray, light: vec3f) {
    let heading = vec4f(ray.direction, f32(aimed_term));
    log_event(SHADOW_RAY_EVENT, slot, entry, vec4f(ray.origin, ray.t_max), heading, vec4f(light, as_float(aimed_lamp)));
}
