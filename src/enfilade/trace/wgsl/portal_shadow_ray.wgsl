// The shade pass of a shadow ray that crosses portals.
//
// The path tracer may sample a light that is in another space, along a *route* of portals (see
// next_event.wgsl). No one space can tell whether that ray arrives. So it is stored as a Path, on
// level 1 of its slot, and traced a stretch at a time, each in the space that it has got to. Its
// throughput is the light that it will bring. The slot's own path waits until it is done.
//
// It must cross just the portals of its route, or it would not end at that light. So it carries the
// sum of their keys. Each portal that it crosses takes its own key off, and 0 must be left.

// #import trace/parking
// #import trace/portals
// #import trace/hit_transmittance
// #import trace/light_terms

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let index = queued_ray(id.x);
    let slot = index - path_index(0u, PORTAL_SHADOW_LEVEL);
    let shadow = advance(load_path(slot, PORTAL_SHADOW_LEVEL), rays[index].hit);
    send(shadow, PORTAL_SHADOW_LEVEL);

    // Once it has arrived or been stopped, the path that sent it may go on.
    let path = load_path(slot, 0u);
    if is_ended(shadow) && !is_ended(path) {
        park(path, 0u);
    }
    check_loops();
}

fn advance(shadow: Path, hit: Hit) -> Path {
    record_portal_shadow_ray(shadow);

    // At a portal, go through, unless the whole route has been crossed already.
    let crossing = first_crossing(shadow.ray, hit.distance);
    if crossing.portal != NOTHING {
        record_portal(shadow, crossing);
        var next = cross_portal(shadow, crossing).path;
        next.throughput *= f32(shadow.portal_keys != 0u);
        next.portal_keys -= load_portal(crossing.portal).key;
        return next;
    }

    // At a surface, go on with what it lets through. That is nothing if it is opaque.
    if hit.instance != NOTHING {
        let interaction = interaction_of(shadow.ray, hit, 0.0);
        record_surface(shadow, hit, interaction);
        let casts_shadows = (load_instance(hit.instance).flags & CASTS_SHADOWS) != 0u;
        let is_ignored = !casts_shadows && !is_stopped_by_all(shadow.ray);
        var next = shadow;
        next.throughput *= select(hit_transmittance(interaction, shadow.ray, false), vec3f(1.0), is_ignored);
        next.throughput *= f32(shadow.layers < MAX_LAYERS);
        next.layers++;
        next.ray.origin = interaction.surface.position - interaction.error_offset;
        next.ray.t_max = max(shadow.ray.t_max - hit.distance, 1e-20);
        return next;
    }

    // Nothing was in the way. Only this space knows its own sky, so that is looked up here.
    if shadow.portal_keys == 0u {
        add_term(FAR_LIGHT, shadow, select(vec3f(1.0), sky_light(shadow.ray.direction), shadow.ends_at_sky));
    }
    return ended(shadow);
}
