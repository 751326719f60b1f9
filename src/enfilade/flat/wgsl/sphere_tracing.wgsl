// Where a ray first crosses the surface of one primitive, by sphere tracing (John Hart, 1996): nothing
// is nearer than the field's distance, so the ray can safely step that far. A 3D camera's ray has a
// pixel's width in which to hide an error. This one has none, so the crossing is bracketed, and then
// refined by the secant method and bisection as finely as float32 allows.

struct Crossing {
    t: f32,        // NOWHERE if there is none
    local: vec2f,  // the point, in the shape's space
    side: f32,     // 1 if the ray came from outside, and −1 from inside
    t_touch: f32,  // where it first came within half an epsilon of the surface
}

struct MarchPoint {
    t: f32,
    gap: f32,   // to the surface; negative beyond it
    rate: f32,  // at which the gap closed on the way here
}

// A ray that skims a surface would creep for ever, so as its steps are spent it leaps farther than is
// safe. Along an unbounded shape the leaps grow with t; where that is uneven they begin only late.
fn leap_for(shape: Shape, step: u32, t: f32, t_max: f32, is_steady: bool) -> f32 {
    let spent = f32(step) / f32(MARCH_STEPS);
    var urgency = saturate(vec2f(3.0 * spent, 10.0 * spent - 7.5));  // early and late
    urgency = (urgency * urgency) * (urgency * urgency);
    let bounded = urgency.x * (t_max - t) / max(0.7 * f32(MARCH_STEPS) - f32(step), 4.0);
    let unbounded = (0.25 * urgency.x * f32(is_steady) + 0.4 * urgency.y) * (abs(t) + shape.field.size);
    return select(bounded, unbounded, shape.is_unbounded);
}

// Whether a leap that was longer than is safe found a gap that it did not expect. It may then have
// jumped over a thin wall.
fn is_suspect_leap(last: MarchPoint, t: f32, gap: f32) -> bool {
    let expected = max(last.gap - last.rate * (t - last.t), 0.0);
    return (t - last.t > 3.0 * last.gap) & (abs(gap - expected) > 0.5 * expected + 2.0 * last.gap);
}

fn trace_shape(family: u32, primitive: u32, ray: Ray, span: vec2f) -> Crossing {
    // Take the ray to local space. There t counts from the point nearest to the shape's origin, so
    // it is small where it must be exact, however far the ray has come.
    let shape = shape_of(primitive);
    let direction = local_direction(shape, ray.direction);
    let origin = local_point(shape, ray.origin);
    let t_foot = -dot(origin, direction);
    let foot = origin + t_foot * direction;
    let t_min = span.x / shape.scale - t_foot;
    let t_max = span.y / shape.scale - t_foot;
    let finest = epsilon_at(primitive, vec2f(0.0)) / shape.scale * select(0.125, 0.25, shape.is_fractal);

    var t = t_min;
    var side = 1.0;
    var last = MarchPoint(t - 1.0, 0.0, 0.0);
    var bracket = vec2f(t, NOWHERE);  // just before the surface, and just beyond it
    var t_hit = NOWHERE;
    var t_touch = NOWHERE;
    var longest_leap = t_max - t_min;
    let steps = select(0u, MARCH_STEPS, span.x < span.y);
    for (var step = 0u; step < steps; step++) {
        // Measure the gap. A ray has crossed only once it is plainly beyond the surface, so one that
        // runs along a face passes by.
        let distance = local_distance(family, shape, foot + t * direction);
        side = select(side, -1.0, (step == 0u) & (distance < 0.0));
        let tolerance = select(finest, max(finest, 0.125 * ROUNDING * abs(t)), HAS_UNBOUNDED);
        let gap = side * distance + select(2.0 * tolerance, 0.0, shape.is_fractal);
        bracket = select(vec2f(t, bracket.y), vec2f(bracket.x, t), gap < 0.0);
        let has_crossed = bracket.y < NOWHERE;
        let is_touching = (gap < 6.0 * tolerance) & (last.gap >= 6.0 * tolerance) & !has_crossed;
        t_touch = min(t_touch, select(NOWHERE, (t_foot + t) * shape.scale, is_touching & !shape.is_fractal));

        // The secant method: at the rate at which the gap has just closed, the surface is so far ahead.
        let rate = select((last.gap - gap) / select(t - last.t, tolerance, t == last.t), 0.0, step == 0u);
        let secant = (gap + 0.5 * tolerance) / max(rate, 1e-9);

        // Stop at the surface, or at the end of the span.
        let has_converged = has_crossed & (min(abs(gap), bracket.y - bracket.x) < tolerance);
        let has_arrived = has_converged | (shape.is_fractal & (abs(gap) < rate * tolerance));
        t_hit = select(NOWHERE, t, has_arrived | has_crossed);
        let must_retreat = is_suspect_leap(last, t, gap) & !has_crossed & (step > 0u) & (step < MARCH_STEPS - 24u);
        if has_arrived | ((t >= t_max) & !has_crossed & !must_retreat) {
            break;
        }

        if must_retreat {
            longest_leap = 0.25 * (t - last.t);
            t -= 0.5 * (t - last.t);
            bracket.x = last.t;
        } else {
            // Step by the gap, which is safe. Step farther if the surface is closing steadily, so that
            // it is where it seems, or if it is being left behind.
            let far_out = select(0.0, 0.25 * (abs(t) - shape.field.size), shape.is_unbounded);
            let safe = min(gap, max(shape.field.max_step, far_out)) + 0.5 * tolerance;
            let is_steady = abs(rate - last.rate) < 0.05 * abs(rate) + 1e-4;
            var leap = select(0.0, 4.0 * shape.normal_step, (rate < 0.0) & !shape.is_fractal);
            if step > 16u {
                leap = max(leap, leap_for(shape, step, t, t_max, is_steady));
            }
            let is_trusted = is_steady & (secant < 8.0 * shape.normal_step) & !shape.is_fractal;
            let stride = max(safe, min(select(min(leap, 0.5 * secant), secant, is_trusted), longest_leap));

            // Once beyond the surface, narrow the bracket by secants and bisections in turn.
            let is_secant = ((step & 1u) == 0u) & (t + secant > bracket.x) & (t + secant < bracket.y);
            let refined = select(0.5 * bracket.x + 0.5 * bracket.y, t + secant, is_secant);
            last = MarchPoint(t, gap, rate);
            t = select(min(t + stride, t_max), refined, has_crossed);
            longest_leap = min(1.5 * longest_leap, t_max - t_min);
        }
    }
    let is_hit = t_hit < NOWHERE;
    t_hit = select(0.0, t_hit, is_hit);
    let t_world = max((t_foot + t_hit) * shape.scale, span.x);
    return Crossing(select(NOWHERE, t_world, is_hit), foot + t_hit * direction, side, t_touch);
}
