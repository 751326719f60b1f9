// The intersect pass: each ray of a queue gets its closest hit.

// #import trace/paths

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let index = queued_ray(id.x);
        if HAS_SINGLE_SIDES && queue.kind == PATH_QUEUE {
            is_portal_shadow_ray = index >= job.slot_capacity;
            has_been_reflected = HAS_INVERTED_HULLS && (paths[index].level_and_flags & IS_REFLECTED) != 0u;
        }
        rays[index].hit = closest_hit(rays[index].ray);
        check_loops();
    }
}
