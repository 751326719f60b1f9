// Toon's outline is found by rays, before shading. A point is on a silhouette if its ray would have
// missed the object, had it been a little to one side. So this pass queues a ring of such rays round
// each hit on an outlined object, and `mark_outlines.wgsl` reads what they hit. They borrow the
// buffers of the shadow queue, which is not yet in use.

// #import shading/random
// #import trace/paths
// #import trace/pixels
// #import trace/shadow_buffers

const GOLDEN_FRACTION = 0.381966;  // turning each sample's ring by this spreads their rays evenly

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let path = load_path(queued_ray(id.x), 0u);
    let hit = rays[path.slot].hit;
    if hit.instance == NOTHING || (load_instance(hit.instance).flags & OUTLINED) == 0u {
        return;
    }
    let interaction = interaction_of(path.ray, hit, f32(path.is_reflected));
    let radius = interaction.material.outline * interaction.width * job.widths_per_pixel;
    let frame = orthonormal_basis(path.ray.direction);
    let phase = f32(sample_index(path.slot)) * GOLDEN_FRACTION;

    let first = atomicAdd(&counters.appended[OUTLINE_QUEUE], RING_RAYS);
    shadow_payloads[first].slot = path.slot;
    for (var i = 0u; i < RING_RAYS; i++) {
        let offset = frame * vec3f(radius * on_circle(fract((f32(i) + phase) / f32(RING_RAYS))), 0.0);
        let t_max = hit.distance + outline_depth(interaction.surface, offset);
        shadow_rays[first + i].ray = Ray(path.ray.origin + offset, t_max, path.ray.direction, interaction.width);
    }
    check_loops();
}
