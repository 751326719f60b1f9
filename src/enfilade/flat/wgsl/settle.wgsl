// `scatter`, last pass: the deposits are moved into the sums. A batch with very long paths does that
// on its way as well, lest they overflow.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    let steps = vec3i(
        atomicExchange(&deposits[3u * id.x], 0),
        atomicExchange(&deposits[3u * id.x + 1u], 0),
        atomicExchange(&deposits[3u * id.x + 2u], 0),
    );
    var sum = vec4f(vec3f(steps) / steps_a_watt() / (TAU * job.pixel), 0.0);
    let fill = fills[id.x];
    if IS_LAST {
        sum += vec4f(fetch(table, FIRST_GLOW - 1u).rgb, 0.0);
    }
    sums[id.x] += sum * f32(fill.a < 1.0) + vec4f(fill.rgb, 1.0) * f32(IS_LAST);
    if IS_LAST && id.x == 0u {
        status.batches += 1u;
    }
}
