// The last pass of a wave: each lit hit adds up the payloads of its shadow rays that hit nothing.
// A slot has only one hit in a wave, so no two threads add to the same slot.

// #import trace/paths
// #import trace/shadow_payloads

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count / job.rays_per_hit {
        return;
    }
    let first = id.x * job.rays_per_hit;
    var light = vec3f(0.0);
    for (var index = first; index < first + job.rays_per_hit; index++) {
        light += select(vec3f(0.0), shadow_payloads[index].light, rays[index].hit.instance == NOTHING);
    }
    let slot = shadow_payloads[first].slot;
    if HAS_SHADOW_CATCHER && (slot & DIMS_PATH) != 0u {
        paths[path_index(slot - DIMS_PATH, 0u)].throughput *= light;
    } else {
        radiance[slot] += vec4f(light, 0.0);
    }
}
