// The way out of a sphere or an ellipsoid, which in its mesh's space is the unit ball.

// #import live/exit

const INTERNAL_REFLECTIONS = 3u;  // a true sphere has none

fn exit_from(origin: vec3f, direction: vec3f, pixel_width: f32) -> Exit {
    let matrix = solid_placement();
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]);
    let inverse_rows = normal_matrix(linear) * (1.0 / abs(determinant(linear)));
    let start = (origin - matrix[3]) * inverse_rows;
    let step = direction * inverse_rows;
    // The start is on the surface, so one root of the quadratic is zero.
    let distance = max(-2.0 * dot(start, step) / dot(step, step), 0.0);
    return Exit(distance, unit(inverse_rows * (start + distance * step)));
}
