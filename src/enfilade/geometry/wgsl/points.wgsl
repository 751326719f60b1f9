// The balls of `Points`. See kind.wgsl for the interface; `intersect_points` is in points_blas.wgsl.
// A ball's "face" is the number of its first row, in the table of vertices.

// #import geometry/round_shapes

fn point_on_points(instance: u32, near: NearPoint) -> ShapePoint {
    let ball = fetch(vertices, near.face);
    let point = point_on_ball(ball, fetch(vertices, near.face + 1u), near.position);
    return round_shape_point(point, max_component(abs(ball.xyz)) + ball.w);
}

fn round_shape_point(given: RoundPoint, magnitude: f32) -> ShapePoint {
    var point: ShapePoint;
    point.position = given.position;
    point.normal = given.normal;
    point.uv = given.uv;
    point.uv_gradients = given.uv_gradients;
    point.color = given.color;
    point.has_color = true;
    point.magnitude = 2.0 * magnitude;
    return point;
}

// In place of a triangle's corners: one end, the radii, and the other end. See trace/acceleration.py.
fn corners_of_points(face: u32) -> mat3x4f {
    let ball = fetch(vertices, face);
    return mat3x4f(ball, ball.wwww, ball);
}

// A uniform point of the ball that was chosen.
fn sample_points_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let normal = sample_cap(u, -1.0);
    return ShapeSample(shape.corners[0].xyz - viewer + shape.corners[1].x * normal, normal);
}

fn points_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return solid_angle_pdf(1.0 / shape.area, sample);
}
