// The shade pass of `raycast`. A ray goes on through portals and holes, and reports the surface that ends it.
//
// A slot's row of `radiance` adds up how far its ray has gone, and how many portals it has crossed; its `z` is
// one more than the instance that was hit. Three more rows, after those of all the slots, describe the hit.

// #import trace/parking
// #import trace/portals
// #import trace/spawn_ray

const HIT_ROWS = 3u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let slot = queued_ray(id.x);
        send(follow(load_path(slot, 0u), rays[slot].hit), 0u);
        check_loops();
    }
}

fn follow(path: Path, hit: Hit) -> Path {
    // Portals scale this length, which began as 1, so distances are in the units of the ray's origin.
    let unit_length = path.bounce_distance;

    // Go through a portal, at full strength until it is too deep.
    let crossing = first_crossing(path.ray, hit.distance);
    if crossing.portal != NOTHING {
        radiance[path.slot] += vec4f(crossing.distance / unit_length, 1.0, 0.0, 0.0);
        var next = cross_portal(path, crossing).path;
        next.throughput = vec3f(f32(!is_ended(next)));
        return next;
    }
    if hit.instance == NOTHING {
        return ended(path);
    }

    // A hole in a surface is no surface. The window also asks what can be seen through glass.
    let interaction = interaction_of(path.ray, hit, 0.0);
    let s = interaction.surface;
    let distance = hit.distance * depth_bias_factor(hit.instance);
    radiance[path.slot].x += distance / unit_length;
    let is_clear = interaction.material.opacity == 0.0 || (PASSES_GLASS && is_glass(interaction.material));
    if is_clear && path.layers < MAX_LAYERS {
        var next = path;
        next.ray = spawn_ray(interaction, path.ray.direction, true);
        next.ray.t_max = max(path.ray.t_max - distance, 1e-20);
        next.layers++;
        return next;
    }

    let row = job.slot_capacity + HIT_ROWS * path.slot;
    radiance[path.slot].z = f32(hit.instance + 1u);
    radiance[row] = vec4f(s.position, f32(job.space));
    radiance[row + 1u] = vec4f(s.normal, f32(s.front));
    radiance[row + 2u] = vec4f(s.uv, f32(hit.face), 0.0);
    return ended(path);
}
