// Where a ray crosses the edge of one piece, and that edge's normal.
//
// This is sphere tracing, as in shading/wgsl/march.wgsl. But a ray of light has no width to hide an
// error in, so the edge is found as finely as float32 allows.

struct Crossing {
    distance: f32,  // NOWHERE if there is none
    own: vec2f,     // the point, in the piece's own space
    side: f32,      // 1 if the ray came from outside, and −1 from inside
    touch: f32,     // the distance at which it first came within half a nudge of the edge
}

// A ray that skims an edge would creep for ever, so as its steps are spent it leaps farther than is
// safe. Along an endless shape the leaps grow with t; where that is uneven they begin only late.
fn leap_for(shape: Shape, step: u32, t: f32, end: f32, is_steady: bool) -> f32 {
    let spent = f32(step) / f32(MARCH_STEPS);
    var haste = saturate(vec2f(3.0 * spent, 10.0 * spent - 7.5));  // early and late
    haste = (haste * haste) * (haste * haste);
    let finite = haste.x * (end - t) / max(0.7 * f32(MARCH_STEPS) - f32(step), 4.0);
    let endless = (0.25 * haste.x * f32(is_steady) + 0.4 * haste.y) * (abs(t) + shape.field.size);
    return select(finite, endless, shape.is_endless);
}

fn crossing(family: u32, piece: u32, ray: Ray, span: vec2f) -> Crossing {
    // t is in the shape's own units. It counts from the point nearest to the shape's origin, so it
    // is small where it must be exact, however far the ray has come.
    let shape = shape_of(piece);
    let direction = own_direction(shape, ray.direction);
    let origin = own_point(shape, ray.origin);
    let middle = -dot(origin, direction);
    let foot = origin + middle * direction;
    let ends = span / shape.scale - middle;
    let finest = piece_row(piece, 6u).x / shape.scale * select(0.125, 0.25, shape.is_fractal);

    var t = ends.x;
    var side = 1.0;
    var last = vec3f(t - 1.0, 0.0, 0.0);  // the last t, its gap, and the rate at which that closed
    var bracket = vec2f(t, NOWHERE);      // just before the edge, and just beyond it
    var found = NOWHERE;
    var touch = NOWHERE;
    var longest_leap = ends.y - ends.x;
    let steps = select(0u, MARCH_STEPS, span.x < span.y);
    for (var step = 0u; step < steps; step++) {
        let distance = own_distance(family, shape, foot + t * direction);
        side = select(side, -1.0, (step == 0u) & (distance < 0.0));
        let tolerance = select(finest, max(finest, 0.125 * ROUNDING * abs(t)), HAS_ENDLESS);
        // A ray has crossed only once it is plainly beyond. One that runs along a face passes by.
        let gap = side * distance + select(2.0 * tolerance, 0.0, shape.is_fractal);
        bracket = select(vec2f(t, bracket.y), vec2f(bracket.x, t), gap < 0.0);
        let has_crossed = bracket.y < NOWHERE;
        let is_touching = (gap < 6.0 * tolerance) & (last.y >= 6.0 * tolerance) & !has_crossed;
        touch = min(touch, select(NOWHERE, (middle + t) * shape.scale, is_touching & !shape.is_fractal));

        // The secant method: at the rate at which the gap has just closed, the edge is so far ahead.
        let rate = select((last.y - gap) / select(t - last.x, tolerance, t == last.x), 0.0, step == 0u);
        let rest = (gap + 0.5 * tolerance) / max(rate, 1e-9);
        let is_upon_it = has_crossed & (min(abs(gap), bracket.y - bracket.x) < tolerance);
        let has_arrived = is_upon_it | (shape.is_fractal & (abs(gap) < rate * tolerance));
        found = select(NOWHERE, t, has_arrived | has_crossed);

        // A ray that leapt farther than was safe, and found a gap that it did not expect, may have
        // leapt a thin wall.
        let leap = t - last.x;
        let expected = max(last.y - last.z * leap, 0.0);
        let is_odd = (leap > 3.0 * last.y) & (abs(gap - expected) > 0.5 * expected + 2.0 * last.y);
        let is_doubted = is_odd & !has_crossed & (step > 0u) & (step < MARCH_STEPS - 24u);
        if has_arrived | ((t >= ends.y) & !has_crossed & !is_doubted) {
            break;
        }

        if is_doubted {
            t -= 0.5 * leap;
            bracket.x = last.x;
            longest_leap = 0.25 * leap;
        } else {
            // Nothing is nearer than the gap. But an edge that is closing steadily is where it
            // seems, and one that is being left stays behind.
            let far_out = select(0.0, 0.25 * (abs(t) - shape.field.size), shape.is_endless);
            let safe = min(gap, max(shape.field.longest, far_out)) + 0.5 * tolerance;
            let is_steady = abs(rate - last.z) < 0.05 * abs(rate) + 1e-4;
            var hasty = select(0.0, 4.0 * shape.step, (rate < 0.0) & !shape.is_fractal);
            if step > 16u {
                hasty = max(hasty, leap_for(shape, step, t, ends.y, is_steady));
            }
            let is_trusted = is_steady & (rest < 8.0 * shape.step) & !shape.is_fractal;
            let stride = max(safe, min(select(min(hasty, 0.5 * rest), rest, is_trusted), longest_leap));

            // Once it is beyond the edge, it goes back by secants and halves in turn.
            let is_secant = ((step & 1u) == 0u) & (t + rest > bracket.x) & (t + rest < bracket.y);
            let back = select(0.5 * bracket.x + 0.5 * bracket.y, t + rest, is_secant);
            last = vec3f(t, gap, rate);
            t = select(min(t + stride, ends.y), back, has_crossed);
            longest_leap = min(1.5 * longest_leap, ends.y - ends.x);
        }
    }
    let is_found = found < NOWHERE;
    found = select(0.0, found, is_found);
    let distance = max((middle + found) * shape.scale, span.x);
    return Crossing(select(NOWHERE, distance, is_found), foot + found * direction, side, touch);
}

struct Slope {
    normal: vec2f,
    height: f32,    // above the edge
    is_even: bool,  // whether the distance changes evenly here, as it does not at a crease
}

// By central differences: from the distances a step to the left, right, below and above.
fn slope_at(shape: Shape, own: vec2f, step: f32) -> Slope {
    var gradient = vec2f(0.0);
    var sums = vec2f(0.0);
    var here = 0.0;
    for (var n = 0u; n < 5u; n++) {
        let way = vec2f(f32(n == 0u) - f32(n == 1u), f32(n == 2u) - f32(n == 3u));
        here = own_distance(shape.field.family, shape, own + step * way);
        gradient += 0.5 * here * way / step;
        sums += here * abs(way);
    }
    let steepness = max(length(gradient), 1e-15);
    let bend = abs(sums - 2.0 * here) / steepness;
    let normal = select(vec2f(0.0, 1.0), gradient / steepness, steepness > 1e-15);
    return Slope(normal, here / steepness, bend.x + bend.y < 0.01 * step + 0.002 * shape.step);
}

struct Edge {
    point: vec2f,
    normal: vec2f,  // out of the piece
    nudge: f32,     // a step that is sure to get off it
    is_corner: bool,
}

// Within so far of a corner, the normal is a blend of the two sides'. A fractal has no corners.
fn corner_size(piece: u32, point: vec2f) -> f32 {
    let shape = shape_of(piece);
    return select(max(shape.step * shape.scale, 16.0 * nudge_at(piece, point)), 0.0, shape.is_fractal);
}

// A long step gives the most exact normal, unless it reaches a corner or across a thin film.
fn edge_near(piece: u32, own: vec2f) -> Edge {
    var shape = shape_of(piece);
    shape.step = max(shape.step, 2e-4 * max(abs(own.x), abs(own.y)));
    var step = shape.step;
    var slope: Slope;
    for (var tries = 1u; ; tries++) {
        slope = slope_at(shape, own, step);
        if slope.is_even || shape.is_fractal || tries == 4u {
            break;
        }
        step *= 0.25;
    }
    // One step of Newton's method takes the point the rest of the way.
    let on_edge = own - clamp(slope.height, -shape.step, shape.step) * slope.normal;

    // If the step had to be short, there may be room for a long one on either side of the edge.
    var is_corner = step < shape.step;
    for (var side = 1.5; is_corner && side > -2.0; side -= 3.0) {
        let beside = slope_at(shape, on_edge + side * shape.step * slope.normal, shape.step);
        let is_alike = dot(beside.normal, slope.normal) > 0.99 && abs(beside.height / shape.step - side) < 0.02;
        is_corner = !(slope.is_even && beside.is_even && is_alike);
        slope.normal = select(beside.normal, slope.normal, is_corner);
    }

    let point = shape.position + shape.scale * turned(on_edge, shape.heading);
    return Edge(point, normalize(turned(slope.normal, shape.heading)), nudge_at(piece, point), is_corner);
}
