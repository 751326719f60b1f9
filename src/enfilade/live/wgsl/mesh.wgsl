// From vertices to the Surface that a fragment shades.

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) local: vec3f,
    @location(3) color: vec3f,
    // The material's row, the side to draw, and whether the triangle appears as its mirror image.
    @location(4) @interpolate(flat) record: vec3u,
}

struct Shaded {
    @location(0) light: vec4f,
}

@vertex
fn vertex(v: Vertex) -> Fragment {
    let matrix = render_from_mesh(v);
    let position = matrix * vec4f(v.position_u.xyz, 1.0);
    let size = largest(abs(matrix[0]) + abs(matrix[1]) + abs(matrix[2]));
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]) * (1.0 / max(size, 1e-30));
    return Fragment(
        project(position),
        vec4f(position, v.position_u.w),
        vec4f(normal_matrix(linear) * v.normal_v.xyz, v.normal_v.w),
        v.position_u.xyz * item_row(v, 4u) + item_row(v, 5u),
        v.color.rgb,
        vec3u(v.record.yz, u32(determinant(linear) * view_handedness() < 0.0)),
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    var s: Surface;
    s.position = f.position_u.xyz;
    s.local = f.local;
    s.uv = vec2f(f.position_u.w, f.normal_v.w);
    s.reflected = view.purpose.y;
    s.color = f.color;
    s.view = normalize(view.eye.xyz - view.eye.w * s.position);
    s.dx = Change(dpdx(s.position), dpdx(s.local), dpdx(s.uv));
    s.dy = Change(dpdy(s.position), dpdy(s.local), dpdy(s.uv));

    // The triangle's own normal is at right angles to both steps across the screen.
    let flat = unit(cross(s.dx.position, s.dy.position));
    let sees_front = anticlockwise != (f.record.z != 0u);
    let outward = select(-flat, flat, sees_front == (dot(flat, s.view) >= 0.0));
    return Seen(face_viewer(s, outward, f.normal_v.xyz), true);
}

fn shaded(light: vec4f, s: Surface) -> Shaded {
    return Shaded(light);
}
