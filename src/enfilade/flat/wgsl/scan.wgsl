// Where pieces overlap, the one of less area counts. Their shapes may change, so the areas are
// measured for each picture: by the lengths of parallel lines within them (Cavalieri's principle).
// A thread takes one line across one piece, and areas.wgsl adds them up.

@group(0) @binding(6) var<storage, read_write> strips: array<f32>;  // the area of each line's strip

const MOST_CROSSINGS = 32u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= PIECE_COUNT * 3u * SCAN_LINES {
        return;
    }
    let row = fetch(table, FIRST_CIRCLE + id.x / (3u * SCAN_LINES));
    let piece = u32(row.w);
    let shape = shape_of(piece);
    // Endless pieces are compared within one circle round the picture, and on the same lines.
    let circle = select(row.xyz, vec3f(0.0, 0.0, HORIZON / 1024.0), shape.is_endless);
    let heading = select(shape.heading, vec2f(1.0, 0.0), shape.is_endless);
    // Three sets of lines run 60° apart, and along no side that is likely.
    let direction = normalize(turned(heading, on_circle(0.047 + f32(id.x / SCAN_LINES % 3u) / 6.0)));
    let spacing = 2.0 * circle.z / f32(SCAN_LINES);
    let offset = (f32(id.x % SCAN_LINES) + 0.5) * spacing - circle.z;
    let line = Ray(circle.xy + offset * left_of(direction), direction);

    var span = chord(circle, line);
    var inside = 0.0;
    for (var n = 0u; n < MOST_CROSSINGS && span.x < span.y && !shape.is_fractal; n++) {
        let met = crossing(shape.field.family, piece, line, span);
        let end = min(met.distance, span.y);
        inside += select(0.0, end - span.x, met.side < 0.0);
        span.x = end + 0.25 * nudge_at(piece, line.origin + end * direction);
    }
    // A fractal has no edge to measure from, and is taken to fill half of its circle.
    let guess = 0.5 * PI * circle.z / f32(SCAN_LINES) * circle.z;
    strips[piece * 3u * SCAN_LINES + id.x % (3u * SCAN_LINES)] = select(inside * spacing, guess, shape.is_fractal);
}
