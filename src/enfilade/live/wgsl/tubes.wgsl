// A tube's proxy: the near faces of a box round it. The box is turned about the tube's axis to face the
// eye, so those are at most two, a side and an end. See primitives.wgsl.

// #import live/primitives

const ROWS_PER_PRIMITIVE = ROWS_PER_TUBE;
const PROXY_CORNERS = 12u;

// `eye` is in mesh space, with w = 0 if it is endlessly far. The result's w is 0 if there is no proxy.
fn proxy_corner(first_row: u32, corner: u32, eye: vec4f) -> vec4f {
    let tube = load_tube(primitives, first_row);
    let center = 0.5 * (tube.start.xyz + tube.end.xyz);
    let radius = max(tube.start.w, tube.end.w);
    let half_length = 0.5 * tube.length + select(radius, 0.0, tube.has_flat_ends);

    // The box's axes: x and z point to the eye's side of it, and x is along the tube.
    let to_eye = eye.xyz - eye.w * center;
    let x = select(-tube.axis, tube.axis, dot(to_eye, tube.axis) >= 0.0);
    let across = cross(to_eye, x);
    let y = select(orthonormal_basis(x)[0], unit(across), dot(across, across) > 1e-10 * dot(to_eye, to_eye));
    let z = cross(x, y);

    // Each face is two triangles, with the corners 0, 1, 2 and 1, 2, 3.
    let number = corner % 3u + corner / 3u % 2u;
    let place = 2.0 * vec2f(f32(number & 1u), f32(number >> 1u)) - 1.0;
    let is_end = corner >= 6u;
    let in_box = select(vec3f(place, 1.0), vec3f(1.0, place), is_end) * vec3f(half_length, radius, radius);
    let is_seen = select(dot(to_eye, z) > eye.w * radius, dot(to_eye, x) > eye.w * half_length, is_end);
    return vec4f(center + mat3x3f(x, y, z) * in_box, select(0.0, radius, is_seen));
}

fn distance_to_primitive(first_row: u32, origin: vec3f, direction: vec3f, t_min: f32, are_hidden: vec2<bool>) -> f32 {
    let span = span_in_tube(load_tube(primitives, first_row), origin, direction);
    var are_in_joints = vec2<bool>(false);
    if SEES_BACKS {
        let ends = select(vec2f(0.0), span, span.x < span.y);
        are_in_joints.x = is_within_joint(primitives, first_row, origin + ends.x * direction);
        are_in_joints.y = is_within_joint(primitives, first_row, origin + ends.y * direction);
    }
    return first_of_span(span, t_min, are_hidden | are_in_joints);
}

fn point_on_primitive(first_row: u32, near: vec3f) -> RoundPoint {
    return point_on_tube(primitives, first_row, near);
}
