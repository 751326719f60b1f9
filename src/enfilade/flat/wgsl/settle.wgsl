// `scatter`, third pass: a batch's deposits are moved into the sums.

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
    let light = fetch(table, FIRST_GLOW - 1u).rgb + vec3f(steps) / (steps_a_watt() * TAU * job.pixel);
    let fill = fills[id.x];
    sums[id.x] += vec4f(fill.rgb + light * f32(fill.a < 1.0), 1.0);
    if id.x == 0u {
        status.batches += 1u;
    }
}
