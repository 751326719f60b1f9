// A ball's proxy: one triangle through its centre, which faces the eye. See primitives.wgsl.

// #import live/primitives

const ROWS_PER_PRIMITIVE = ROWS_PER_BALL;
const PROXY_CORNERS = 3u;

// `eye` is in mesh space, with w = 0 if it is endlessly far. The result's w is 0 if there is no proxy.
fn proxy_corner(first_row: u32, corner: u32, eye: vec4f) -> vec4f {
    let ball = fetch(primitives, first_row);
    let to_eye = eye.xyz - eye.w * ball.xyz;
    // From close by, the cone that touches the ball is wider than it where it passes the centre.
    let sine2 = eye.w * ball.w * ball.w / dot(to_eye, to_eye);
    let radius = ball.w * inverseSqrt(max(1.0 - sine2, 1e-3));
    // An equilateral triangle's corners are twice as far out as its sides.
    let place = select(vec3f(select(-1.7321, 1.7321, corner == 1u), -1.0, 0.0), vec3f(0.0, 2.0, 0.0), corner == 2u);
    return vec4f(ball.xyz + orthonormal_basis(unit(to_eye)) * place * radius, ball.w);
}

fn distance_to_primitive(first_row: u32, origin: vec3f, direction: vec3f, t_min: f32, are_hidden: vec2<bool>) -> f32 {
    return first_of_span(span_in_ball(fetch(primitives, first_row), origin, direction), t_min, are_hidden);
}

fn point_on_primitive(first_row: u32, near: vec3f) -> RoundPoint {
    return point_on_ball(fetch(primitives, first_row), fetch(primitives, first_row + 1u), near);
}
