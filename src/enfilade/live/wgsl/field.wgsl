// A signed distance field in the rasteriser. The far side of its bounding box is drawn as a proxy.
// Each fragment sphere traces its own ray through the box.

// #import live/ray_cast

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
    @location(7) @interpolate(flat) tint: vec4f,
}

@vertex
fn vertex(v: Vertex) -> Fragment {
    let matrix = render_from_mesh(v.record);
    let position = matrix * vec4f(v.position_u.xyz, 1.0);
    let inward = inverse_rows(matrix);
    let is_near = dot((inward * v.normal_v.xyz).xyz, view.eye.xyz - view.eye.w * position) > 0.0;
    return Fragment(
        unless_skipped(select(project_proxy(position), COLLAPSED, is_near)),
        position,
        vec4u(v.record.y, side_of(v.record), v.record.wx),
        inward[0],
        inward[1],
        inward[2],
        item_row(v.record, SCALE_ROW).xyz,
        item_row(v.record, OFFSET_ROW).xyz,
        tint_of(v.record),
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    // Sphere trace the ray cone, in the object's own space.
    let ray = eye_ray(f.position);
    let inward = mat3x4f(f.inward_x, f.inward_y, f.inward_z);
    let mesh_origin = vec4f(ray.origin, 1.0) * inward;
    let mesh_direction = vec4f(ray.direction, 0.0) * inward;
    let inside = span_in_cube(mesh_origin, mesh_direction);
    var cone = RayCone(
        mesh_origin * f.scale + f.offset,
        mesh_direction * f.scale,
        vec2f(max(inside.x, ray.t_min), inside.y),
        length(ray.dy[0]),
        length(ray.dy[1]),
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
    var s = surface_along(ray, t, (inward * (found.normal * f.scale)).xyz);
    let uv_from_local = triplanar_axes(found.normal);
    let local_x = vec4f(s.dx.position, 0.0) * inward * f.scale;
    let local_y = vec4f(s.dy.position, 0.0) * inward * f.scale;
    s.local = found.position;
    s.uv = found.position * uv_from_local;
    s.color = f.tint.rgb;
    s.alpha = f.tint.a;
    s.dx = Differentials(s.dx.position, local_x, local_x * uv_from_local);
    s.dy = Differentials(s.dy.position, local_y, local_y * uv_from_local);
    return Seen(s, is_there && (s.front || !DISCARDS_BACKS));
}

fn far_side(f: Fragment) -> vec3f {
    return f.position;
}
