// Where primitives overlap, the one of less area has priority. Their shapes may change, so the areas are
// measured for each picture: by the lengths of parallel scanlines within them (Cavalieri's principle).
// A thread takes one line across one primitive, and areas.wgsl adds them up.

@group(0) @binding(6) var<storage, read_write> strips: array<f32>;  // the area of each line's strip

const MAX_CROSSINGS = 32u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= PRIMITIVE_COUNT * 3u * SCANLINES {
        return;
    }
    let bounds = bounds_at(id.x / (3u * SCANLINES));
    let shape = shape_of(bounds.primitive);
    // Unbounded primitives are compared within one circle round the picture, and on the same lines.
    let circle = select(bounds.circle, vec3f(0.0, 0.0, scene_size().horizon / 1024.0), shape.is_unbounded);
    let heading = select(shape.heading, vec2f(1.0, 0.0), shape.is_unbounded);
    // Three sets of lines run 60° apart, and along no side that is likely.
    let direction = normalize(rotate(heading, on_circle(0.047 + f32(id.x / SCANLINES % 3u) / 6.0)));
    let spacing = 2.0 * circle.z / f32(SCANLINES);
    let offset = (f32(id.x % SCANLINES) + 0.5) * spacing - circle.z;
    let line = Ray(circle.xy + offset * left_of(direction), direction);

    var span = span_in_circle(circle, line);
    var inside = 0.0;
    for (var n = 0u; n < MAX_CROSSINGS && span.x < span.y && !shape.is_fractal; n++) {
        let crossing = trace_shape(shape.field.family, bounds.primitive, line, span);
        let end = min(crossing.t, span.y);
        inside += select(0.0, end - span.x, crossing.side < 0.0);
        span.x = end + 0.25 * epsilon_at(bounds.primitive, line.origin + end * direction);
    }
    // A fractal has no surface to measure from, and is taken to fill half of its circle.
    let guess = 0.5 * PI * circle.z / f32(SCANLINES) * circle.z;
    strips[bounds.primitive * 3u * SCANLINES + id.x % (3u * SCANLINES)] = select(inside * spacing, guess, shape.is_fractal);
}
