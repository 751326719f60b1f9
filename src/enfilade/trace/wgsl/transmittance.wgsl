// Shadow rays in a space that has see-through things. This takes the place of the intersect pass:
// each ray goes on through such surfaces, and its payload is dimmed by their transmittance.

// #import trace/queues
// #import trace/shadow_payloads
// #import trace/hit_transmittance

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    var ray = rays[id.x].ray;
    var light = shadow_payloads[id.x].light;
    let is_for_catcher = HAS_SHADOW_CATCHER && (shadow_payloads[id.x].slot & DIMS_PATH) != 0u;
    var blocker = Hit(0.0, NOTHING, 0u, 0u);  // its distance is from the ray's first origin
    for (var layer = 0u; ; layer++) {
        let hit = closest_hit(ray);
        if hit.instance == NOTHING {
            break;
        }
        blocker = Hit(blocker.distance + hit.distance, hit.instance, hit.face, 0u);
        let flags = load_instance(hit.instance).flags;
        if (flags & SEE_THROUGH) == 0u || layer == MAX_LAYERS {
            light = vec3f(0.0);
            break;
        }
        // Dim the light, and go on from the surface's far side. What a lens bends is brought by photons.
        let interaction = interaction_of(ray, hit, 0.0);
        let m = interaction.material;
        let is_bent = HAS_PHOTONS && (flags & LENS) != 0u && is_solid(m) && !is_for_catcher;
        light *= select(hit_transmittance(interaction, ray, is_for_catcher), vec3f(1.0 - m.opacity), is_bent);
        ray.origin = interaction.surface.position - interaction.error_offset;
        ray.t_max = select(0.0, max(ray.t_max - hit.distance, 0.0), max_component(light) > 0.0);
    }
    shadow_payloads[id.x].light = light;
    blocker.instance = select(blocker.instance, NOTHING, max_component(light) > 0.0);
    rays[id.x].hit = blocker;
    check_loops();
}
