// A signed distance field in the rasteriser. The far side of its bounding box is drawn as a proxy.
// Each fragment sphere traces its own ray through the box, and writes the depth of what it finds.

const IS_ONE_SIDED = true;  // one fragment stands for the way in and the way out

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Interpolated for each sample, which makes multisampling run the whole shader for each.
    @location(0) @interpolate(perspective, sample) position: vec3f,
    @location(1) @interpolate(flat) record: vec4u,  // as in a `Vertex`, but with the item last
    @location(2) @interpolate(flat) inward_x: vec4f,  // the rows of the matrix to mesh space
    @location(3) @interpolate(flat) inward_y: vec4f,
    @location(4) @interpolate(flat) inward_z: vec4f,
    @location(5) @interpolate(flat) scale: vec3f,     // and from there to the object's own space
    @location(6) @interpolate(flat) offset: vec3f,
}

struct Shaded {
    @location(0) light: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(v: Vertex) -> Fragment {
    let matrix = render_from_mesh(v);
    let position = matrix * vec4f(v.position_u.xyz, 1.0);
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]);
    let rows = normal_matrix(linear) * (1.0 / abs(determinant(linear)));
    let shift = -(matrix[3] * rows);

    // The near side is collapsed. The far side is never cut off by depth: the ray sees to that.
    let is_near = dot(rows * v.normal_v.xyz, view.eye.xyz - view.eye.w * position) > 0.0;
    let clip = project(position);
    let unclipped = vec4f(clip.xy, 0.5 * clip.w - 1e-6 * view.eye.w, clip.w);
    return Fragment(
        unless_skipped(select(unclipped, vec4f(2.0, 2.0, 0.0, 1.0), is_near)),
        position,
        v.record.yzwx,
        vec4f(rows[0], shift.x),
        vec4f(rows[1], shift.y),
        vec4f(rows[2], shift.z),
        item_row(v, SCALE_ROW).xyz,
        item_row(v, OFFSET_ROW).xyz,
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    // The ray starts at the eye; parallel ones start on the clip plane. Nothing before that counts.
    let direction = normalize(view.eye.w * f.position - view.eye.xyz);
    let rate = dot(view.clip_plane.xyz, direction);
    let on_plane = f.position - direction * dot(view.clip_plane, vec4f(f.position, 1.0)) / rate;
    let origin = select(on_plane, view.eye.xyz, view.eye.w > 0.0);
    let past_plane = select(NOWHERE, -dot(view.clip_plane, vec4f(origin, 1.0)) / rate, rate > 0.0);
    let past_exit = (1.0 - dot(view.exit, vec4f(origin, 1.0))) / dot(view.exit.xyz, direction);
    let first = max(past_plane, select(0.0, past_exit, dot(view.exit.xyz, direction) > 0.0));
    let dx = mat2x3f(dpdx(origin), dpdx(direction));
    let dy = mat2x3f(dpdy(origin), dpdy(direction));

    // Sphere trace the ray cone, in the object's own space.
    let inward = mat3x4f(f.inward_x, f.inward_y, f.inward_z);
    let mesh_origin = vec4f(origin, 1.0) * inward;
    let mesh_direction = vec4f(direction, 0.0) * inward;
    let inside = span_in_cube(mesh_origin, mesh_direction);
    var cone = RayCone(
        mesh_origin * f.scale + f.offset,
        mesh_direction * f.scale,
        vec2f(max(inside.x, first), inside.y),
        length(dy[0]),
        length(dy[1]),
    );
    let field = load_field(f.record.z);
    var distance = sphere_trace(field, cone);
    let start = cone.origin + cone.span.x * cone.direction;
    let meets_back = DISCARDS_BACKS && field_distance(field.family, field.row, start) < 0.0;
    if (meets_back || (SEES_BACKS && f.record.y == BACK_ONLY)) && distance < NOWHERE {
        // A see-through field is drawn twice, and for its back the ray goes on through it. From inside
        // a single-sided one, it goes on to the next front.
        let speed = length(cone.direction);
        let width = cone_width_at(cone, distance) * speed;
        cone.span.x = distance + 4.0 * field_tolerance(field, width) / speed;
        distance = sphere_trace(field, cone);
    }
    let is_there = distance < NOWHERE;
    let t = select(inside.y, distance, is_there);
    let width = cone_width_at(cone, t) * length(cone.direction);
    let found = project_onto_field(field, cone.origin + t * cone.direction, width);

    seen_item = f.record.w;
    var s: Surface;
    let uv_from_local = triplanar_axes(found.normal);
    s.position = origin + t * direction;
    s.shadow_position = s.position;
    s.local = found.position;
    s.uv = found.position * uv_from_local;
    s.view = -direction;
    s.reflected = view.is_reflection;
    s = face_viewer(s, unit((inward * (found.normal * f.scale)).xyz), vec3f(0.0));

    // Ray differentials: the next pixel's ray, followed to the plane that touches the surface here.
    let slant = direction / min(dot(direction, s.geometric), -1e-4);
    let aside = mat2x3f(dx * vec2f(1.0, t), dy * vec2f(1.0, t));
    let steps = mat2x3f(
        aside[0] - slant * dot(aside[0], s.geometric),
        aside[1] - slant * dot(aside[1], s.geometric),
    );
    let local_x = vec4f(steps[0], 0.0) * inward * f.scale;
    let local_y = vec4f(steps[1], 0.0) * inward * f.scale;
    s.dx = Differentials(steps[0], local_x, local_x * uv_from_local);
    s.dy = Differentials(steps[1], local_y, local_y * uv_from_local);
    return Seen(s, is_there && (s.front || !DISCARDS_BACKS));
}

fn shaded(light: vec4f, s: Surface) -> Shaded {
    return Shaded(light, depth_of(s));
}

fn fragment_depth(f: Fragment, s: Surface) -> f32 {
    return depth_of(s);
}

fn far_side(f: Fragment) -> vec3f {
    return f.position;
}
