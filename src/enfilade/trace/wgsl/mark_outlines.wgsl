// A hit is on an outline if any ray of the ring round it missed (see outline_rays.wgsl). This pass
// notes that in the hit's path, for the shade pass to draw in ink.

// #import trace/paths
// #import trace/shadow_payloads

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count / RING_RAYS {
        return;
    }
    let first = id.x * RING_RAYS;
    for (var index = first; index < first + RING_RAYS; index++) {
        if rays[index].hit.instance == NOTHING {
            paths[shadow_payloads[first].slot].level_and_flags |= IS_ON_OUTLINE;
        }
    }
}
