// A triangle mesh in the rasteriser: the vertex shader, and the `Surface` that a fragment makes from
// the interpolated attributes and their screen-space derivatives.

const IS_ONE_SIDED = false;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) local_alpha: vec4f,
    @location(3) color: vec3f,
    // The material's row, the side to draw, whether the triangle appears as its mirror image, and the item.
    @location(4) @interpolate(flat) record: vec4u,
    @location(5) tangent: vec4f,
    @location(6) uv2_weights: vec4f,  // and two barycentric coordinates, if those are wanted
    @location(7) lightmap_uv: vec2f,
    @location(8) @interpolate(flat) chart: vec4f,  // the centres of its first and its last texel
}

struct Shaded {
    @location(0) light: vec4f,
}

// The vertex shader. Its entry point is in indexed_vertices.wgsl or pulled_vertices.wgsl.
fn placed_vertex(v: Vertex, weights: vec2f) -> Fragment {
    let matrix = render_from_mesh(v.record);
    let position = matrix * vec4f(v.position_u.xyz, 1.0);
    let size = max_component(abs(matrix[0]) + abs(matrix[1]) + abs(matrix[2]));
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]) * (1.0 / max(size, 1e-30));
    let depth = dot(view.clip_plane, vec4f(position, 1.0)) / length(view.clip_plane.xyz);
    let towards_eye = select(view.eye.xyz * depth, view.eye.xyz - position, view.eye.w > 0.0);
    let scale = item_row(v.record, SCALE_ROW);
    let offset = item_row(v.record, OFFSET_ROW);
    let depth_bias = scale.w;
    let color = select(vec4f(1.0), v.color, HAS_COLOR_ROW) * tint_of(v.record);
    let chart = vec4u(v.lightmap.zzww) >> vec4u(0u, 9u, 0u, 9u);  // an atlas is 512 texels wide
    return Fragment(
        unless_skipped(project(position + depth_bias * towards_eye)),
        vec4f(position, v.position_u.w),
        vec4f(normal_matrix(linear) * v.normal_v.xyz, v.normal_v.w),
        vec4f(v.position_u.xyz * scale.xyz + offset.xyz, color.a),
        color.rgb,
        vec4u(v.record.y, side_of(v.record), u32(determinant(linear) * view_handedness() < 0.0), v.record.x),
        select(vec4f(0.0), carried_tangent(linear, v.tangent), HAS_TANGENT_ROW),
        vec4f(select(vec2f(0.0), v.uv2.xy, HAS_UV2_ROW), weights),
        select(vec2f(0.0), v.lightmap.xy, HAS_LIGHTMAP_ROW),
        select(vec4f(0.0), vec4f(chart & vec4u(511u, 0xffffu, 511u, 0xffffu)) + 0.5, HAS_LIGHTMAP_ROW),
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    seen_item = f.record.w;
    var s: Surface;
    s.position = f.position_u.xyz;
    s.local = f.local_alpha.xyz;
    s.uv = vec2f(f.position_u.w, f.normal_v.w);
    s.reflected = view.is_reflection;
    s.uv2 = f.uv2_weights.xy;
    s.lightmap_uv = clamp(f.lightmap_uv, f.chart.xy, f.chart.zw);  // it may be off its triangle: see below
    s.color = f.color;
    s.alpha = f.local_alpha.w;
    s.tangent = select(vec4f(0.0), f.tangent, HAS_TANGENT_ROW);
    s.view = normalize(view.eye.xyz - view.eye.w * s.position);
    s.dx = Differentials(dpdx(s.position), dpdx(s.local), dpdx(s.uv));
    s.dy = Differentials(dpdy(s.position), dpdy(s.local), dpdy(s.uv));
    s.uv2_dx = dpdx(s.uv2);
    s.uv2_dy = dpdy(s.uv2);
    if HAS_SHADING {
        s.triangle = triangle_of(f);
    }

    // A multisampled fragment is shaded at its pixel's centre, which may be off its triangle and,
    // in the corner of a room, outside the walls. A step towards the eye comes back in.
    let is_flat = all(fwidth(f.normal_v.xyz) < vec3f(1e-6));
    let pixel_width = min(length(s.dx.position), length(s.dy.position));
    let may_stray = SMOOTHS_EDGES && IS_INDOORS && is_flat;
    s.shadow_position = s.position + s.view * select(0.0, 2.0 * pixel_width, may_stray);

    // The triangle's own normal is at right angles to both steps across the screen.
    let flat = unit(cross(s.dx.position, s.dy.position));
    let sees_front = anticlockwise != (f.record.z != 0u);
    let outward = select(-flat, flat, sees_front == (dot(flat, s.view) >= 0.0));
    return Seen(face_viewer(s, outward, f.normal_v.xyz), sees_front || !DISCARDS_BACKS);
}

// What is interpolated is linear in the barycentric coordinates. So how it changes from pixel to pixel,
// against how they do, tells what it was at each corner.
fn triangle_of(f: Fragment) -> Triangle {
    let here = f.uv2_weights.zw;
    let steps = mat2x2f(dpdx(here), dpdy(here));
    let area = determinant(steps);
    let inverse = mat2x2f(steps[1].y, -steps[0].y, -steps[1].x, steps[0].x) * select(0.0, 1.0 / area, area != 0.0);
    let pixels_to_corners = inverse * mat3x2f(-here, vec2f(1.0, 0.0) - here, vec2f(0.0, 1.0) - here);
    let p = f.position_u.xyz;
    let n = f.normal_v.xyz;
    return Triangle(
        mat3x3f(p, p, p) + mat2x3f(dpdx(p), dpdy(p)) * pixels_to_corners,
        mat3x3f(n, n, n) + mat2x3f(dpdx(n), dpdy(n)) * pixels_to_corners,
        saturate(vec3f(1.0 - here.x - here.y, here)) * f32(area != 0.0),
        view.eye.w / max(distance(p, view.eye.xyz), 1e-20),
    );
}

fn shaded(light: vec4f, s: Surface) -> Shaded {
    return Shaded(light);
}

fn fragment_depth(f: Fragment, s: Surface) -> f32 {
    return f.pixel.z;
}

fn far_side(f: Fragment) -> vec3f {
    return f.position_u.xyz;
}
