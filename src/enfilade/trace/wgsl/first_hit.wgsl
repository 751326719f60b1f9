// A shade pass that only reports what a ray hit. In place of light, its slot gets the geometric normal times
// the distance, and one more than the instance, which is negative for a back face. A miss leaves zeros.

// #import trace/paths

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let slot = queued_ray(id.x);
    let hit = rays[slot].hit;
    if hit.instance != NOTHING {
        let s = interaction_of(rays[slot].ray, hit, 0.0).surface;
        let distance = max(hit.distance * depth_bias_factor(hit.instance), 1e-12);
        radiance[slot] = vec4f(distance * s.geometric, select(-1.0, 1.0, s.front) * f32(hit.instance + 1u));
    }
}
