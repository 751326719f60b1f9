// The last pass of a wave: each lit hit collects the offers whose shadow rays met nothing.

@group(0) @binding(11) var<storage, read_write> radiance: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x * job.rays_per_hit;
    if first >= queue.count {
        return;
    }
    var light = vec3f(0.0);
    var slot = 0u;
    for (var index = first; index < first + job.rays_per_hit; index++) {
        let offer = load_shadow_payload(index);
        light += select(vec3f(0.0), offer.light, load_hit(index).instance == NOTHING);
        slot = offer.slot;
    }
    radiance[slot] += vec4f(light, 0.0);
}
