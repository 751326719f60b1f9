// Adds up the strips of scanlines.wgsl, and writes each primitive's area into the table.

@group(0) @binding(6) var<storage, read_write> strips: array<f32>;
@group(0) @binding(7) var<storage, read_write> table_out: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= PRIMITIVE_COUNT {
        return;
    }
    var areas = vec3f(0.0);
    for (var n = 0u; n < SCANLINES; n++) {
        let first = id.x * 3u * SCANLINES + n;
        areas += vec3f(strips[first], strips[first + SCANLINES], strips[first + 2u * SCANLINES]);
    }
    // A thin primitive can slip between one set of lines, so the median of the three is taken.
    let median = max(min(areas.x, areas.y), min(max(areas.x, areas.y), areas.z));
    let row = PRIMITIVE_ROWS * id.x + SIZES;
    table_out[row] = vec4f(table_out[row].xyz, median);
}
