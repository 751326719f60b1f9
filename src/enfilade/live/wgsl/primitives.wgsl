// Balls and tubes in the rasteriser. A draw has no vertex buffer: from its own number, a vertex finds
// its primitive in a table ("vertex pulling"). points.wgsl and tubes.wgsl each define the proxy, and
// where a ray meets the primitive.

// #import geometry/round_shapes
// #import live/ray_cast

@group(0) @binding(30) var primitives: texture_2d<u32>;

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Interpolated for each sample, which makes multisampling run the whole shader for each.
    @location(0) @interpolate(perspective, sample) position: vec3f,
    @location(1) @interpolate(flat) record: vec4u,    // the material's row, the side, the primitive's row, the item
    @location(2) @interpolate(flat) inward_x: vec4f,  // the rows of the matrix to mesh space
    @location(3) @interpolate(flat) inward_y: vec4f,
    @location(4) @interpolate(flat) inward_z: vec4f,
    @location(5) @interpolate(flat) to_local: vec4f,  // an offset, and the scale that comes before it
    @location(6) @interpolate(flat) tint: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(3) record: vec4u) -> Fragment {
    let matrix = render_from_mesh(record);
    let inward = inverse_rows(matrix);
    let first_row = index / PROXY_CORNERS * ROWS_PER_PRIMITIVE;
    let corner = proxy_corner(first_row, index % PROXY_CORNERS, vec4f(view.eye * inward, view.eye.w));
    let position = matrix * vec4f(corner.xyz, 1.0);
    return Fragment(
        unless_skipped(select(COLLAPSED, project_proxy(position), corner.w > 0.0)),
        position,
        vec4u(record.y, side_of(record), first_row, record.x),
        inward[0],
        inward[1],
        inward[2],
        vec4f(item_row(record, OFFSET_ROW).xyz, item_row(record, SCALE_ROW).x),
        tint_of(record),
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    // Cast the ray in mesh space. It is measured from the proxy, which is near, to keep its digits.
    let ray = eye_ray(f.position);
    let inward = mat3x4f(f.inward_x, f.inward_y, f.inward_z);
    let to_proxy = dot(f.position - ray.origin, ray.direction);
    let origin = vec4f(f.position, 1.0) * inward;
    let direction = vec4f(ray.direction, 0.0) * inward;
    // A see-through thing is drawn twice: for the way in, and for the way out.
    let wants_back = SEES_BACKS && f.record.y == BACK_ONLY;
    let are_hidden = vec2<bool>(wants_back, (SEES_BACKS && !wants_back) || DISCARDS_BACKS);
    let distance = distance_to_primitive(f.record.z, origin, direction, ray.t_min - to_proxy, are_hidden);
    let is_there = distance < NO_SPAN.x;
    let t = select(0.0, distance, is_there);
    let point = point_on_primitive(f.record.z, origin + t * direction);

    seen_item = f.record.w;
    var s = surface_along(ray, to_proxy + t, (inward * point.normal).xyz);
    let dx = vec4f(s.dx.position, 0.0) * inward;
    let dy = vec4f(s.dy.position, 0.0) * inward;
    s.local = point.position * f.to_local.w + f.to_local.xyz;
    s.uv = point.uv;
    s.color = point.color.rgb * f.tint.rgb;
    s.alpha = point.color.a * f.tint.a;
    s.dx = Differentials(s.dx.position, dx * f.to_local.w, dx * point.uv_gradients);
    s.dy = Differentials(s.dy.position, dy * f.to_local.w, dy * point.uv_gradients);
    return Seen(s, is_there);
}

fn far_side(f: Fragment) -> vec3f {
    return f.position;
}
