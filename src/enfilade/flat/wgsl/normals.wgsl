// The exact point and normal of a surface, from a point near it. The normal is the gradient of the
// signed distance, by central differences. A long step gives the most exact one, unless it reaches
// round a corner or across a thin film, so the step is shortened until the field looks linear.

struct Gradient {
    normal: vec2f,
    height: f32,      // above the surface
    is_linear: bool,  // as the distance is not at a crease
}

// From the distances a step to the right, left, above and below, and at the point itself.
fn gradient_at(shape: Shape, local: vec2f, step: f32) -> Gradient {
    var gradient = vec2f(0.0);
    var sums = vec2f(0.0);
    var here = 0.0;
    for (var n = 0u; n < 5u; n++) {
        let offset = vec2f(f32(n == 0u) - f32(n == 1u), f32(n == 2u) - f32(n == 3u));
        here = local_distance(shape.field.family, shape, local + step * offset);
        gradient += 0.5 * here * offset / step;
        sums += here * abs(offset);
    }
    let steepness = max(length(gradient), 1e-15);
    let bend = abs(sums - 2.0 * here) / steepness;  // the second differences
    let normal = select(vec2f(0.0, 1.0), gradient / steepness, steepness > 1e-15);
    return Gradient(normal, here / steepness, bend.x + bend.y < 0.01 * step + 0.002 * shape.normal_step);
}

struct SurfacePoint {
    point: vec2f,
    normal: vec2f,  // out of the primitive
    epsilon: f32,   // an offset that is sure to leave the surface
    is_corner: bool,
}

fn surface_point_near(primitive: u32, local: vec2f) -> SurfacePoint {
    var shape = shape_of(primitive);
    let long_step = max(shape.normal_step, 2e-4 * max(abs(local.x), abs(local.y)));
    shape.normal_step = long_step;
    var step = long_step;
    var gradient: Gradient;
    for (var tries = 1u; ; tries++) {
        gradient = gradient_at(shape, local, step);
        if gradient.is_linear || shape.is_fractal || tries == 4u {
            break;
        }
        step *= 0.25;
    }
    // One step of Newton's method takes the point the rest of the way.
    let on_surface = local - clamp(gradient.height, -long_step, long_step) * gradient.normal;

    // If the step had to be short, there may be room for a long one on either side of the surface.
    var is_corner = step < long_step;
    for (var side = 1.5; is_corner && side > -2.0; side -= 3.0) {
        let beside = gradient_at(shape, on_surface + side * long_step * gradient.normal, long_step);
        let is_alike = dot(beside.normal, gradient.normal) > 0.99 && abs(beside.height / long_step - side) < 0.02;
        is_corner = !(gradient.is_linear && beside.is_linear && is_alike);
        gradient.normal = select(beside.normal, gradient.normal, is_corner);
    }

    let point = shape.position + shape.scale * rotate(on_surface, shape.heading);
    return SurfacePoint(point, normalize(rotate(gradient.normal, shape.heading)), epsilon_at(primitive, point), is_corner);
}
