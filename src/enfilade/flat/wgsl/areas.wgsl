// Adds up the strips of scan.wgsl, and writes each piece's area into the table.

@group(0) @binding(6) var<storage, read_write> strips: array<f32>;
@group(0) @binding(7) var<storage, read_write> table_out: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= PIECE_COUNT {
        return;
    }
    var areas = vec3f(0.0);
    for (var n = 0u; n < SCAN_LINES; n++) {
        let first = id.x * 3u * SCAN_LINES + n;
        areas += vec3f(strips[first], strips[first + SCAN_LINES], strips[first + 2u * SCAN_LINES]);
    }
    // A thin piece can slip between one set of lines, so the median of the three is taken.
    let median = max(min(areas.x, areas.y), min(max(areas.x, areas.y), areas.z));
    let row = PIECE_ROWS * id.x + 6u;
    table_out[row] = vec4f(table_out[row].xyz, median);
}
