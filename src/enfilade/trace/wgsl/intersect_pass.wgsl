// The intersect pass: each ray of a queue gets its closest hit.

// #import trace/queues

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let index = queued_ray(id.x);
        rays[index].hit = closest_hit(rays[index].ray);
        check_loops();
    }
}
