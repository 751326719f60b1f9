// For the pixel inspector: what became of each shadow ray. It runs after `gather.wgsl` has added their light.
//
// A shadow ray stops at any opaque thing that the traversal comes upon, which need not be the nearest. So this
// pass also cuts a blocked ray just short of its blocker, to be intersected again, until nothing is nearer.

// #import trace/event_log
// #import trace/shadow_payloads

const JUST_SHORT = 0.9999;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count || rays[id.x].ray.t_max == 0.0 {
        return;
    }
    let hit = rays[id.x].hit;
    let payload = shadow_payloads[id.x];
    let slot = payload.slot & ~DIMS_PATH;
    let none = vec4f(0.0);
    if hit.instance != NOTHING {
        log_event(BLOCKER_EVENT, slot, id.x, vec4f(hit.distance, f32(hit.instance), f32(hit.face), 0.0), none, none);
    } else if IS_FIRST {
        log_event(ARRIVAL_EVENT, slot, id.x, vec4f(payload.light, 0.0), none, none);
    }
    rays[id.x].ray.t_max = select(0.0, JUST_SHORT * hit.distance, hit.instance != NOTHING);
    shadow_payloads[id.x].light = vec3f(1.0);
}
