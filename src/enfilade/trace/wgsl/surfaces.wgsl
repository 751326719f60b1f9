// From a hit to a surface interaction: all that shading needs to know of the point. The instance's
// kind of geometry gives the local geometry in mesh space. That is carried into render space, the
// ray cone gives a footprint for texture filtering, and the material is evaluated.

struct SurfaceInteraction {
    surface: Surface,
    material: Material,
    // Add or subtract this to start a ray that is surely on one side, in spite of rounding.
    error_offset: vec3f,
    // A shadow ray adds this too, to start on the smooth surface that a mesh stands for.
    terminator_offset: vec3f,
    width: f32,  // of the ray cone
}

// The surface near a point in mesh space, as seen from the direction `view` by a ray cone of some width.
fn interaction_at(
    instance: u32, face: u32, near: vec3f, view: vec3f, width: f32, reflected: f32,
) -> SurfaceInteraction {
    let inward = mesh_from_render(instance);
    let outward = render_from_mesh(instance);
    let local = local_from_mesh(instance);
    let point = point_on_shape(kind_of(instance), instance, NearPoint(near, face, inward * vec4f(view, 0.0), width));

    // Carry it into render space. Normals go by the transpose of the inverse.
    var s: Surface;
    s.position = outward * vec4f(point.position, 1.0);
    s.local = point.position * local.scale + local.offset;
    s.view = view;
    s.reflected = reflected;
    s.uv = point.uv;
    s.uv2 = point.uv2;
    s.lightmap_uv = point.lightmap_uv;
    let color = select(vec4f(1.0), point.color, point.has_color) * instance_row(instance, TINT_ROW);
    s.color = color.rgb;
    s.alpha = color.a;
    if HAS_TANGENT_ROW {
        s.tangent = carried_tangent(mat3x3f(outward[0], outward[1], outward[2]), point.tangent);
    }
    s.triangle.weights = point.weights;
    if HAS_SHADING && any(point.weights != vec3f(0.0)) {
        s.triangle.corners = triangle_corners(instance, face);
        s.triangle.normals = triangle_normals(instance, face);
    }
    s = face_viewer(s, unit((point.normal * inward).xyz), (point.shading_normal * inward).xyz);

    // The ray cone's round cross-section falls on the surface as an ellipse; dx and dy are its axes.
    let cosine = max(dot(s.geometric, view), 1e-4);
    let across = select(unit(cross(s.geometric, view)), orthonormal_basis(s.geometric)[0], cosine > 0.9999);
    let axes = mat2x3f(across * width, cross(s.geometric, across) * width / cosine);
    let dx = inward * vec4f(axes[0], 0.0);
    let dy = inward * vec4f(axes[1], 0.0);
    s.dx = Differentials(axes[0], dx * local.scale, dx * point.uv_gradients);
    s.dy = Differentials(axes[1], dy * local.scale, dy * point.uv_gradients);
    s.uv2_dx = dx * point.uv2_gradients;
    s.uv2_dy = dy * point.uv2_gradients;

    // Bound the position's error: four roundings of the largest number that it was computed from.
    // A flat thing needs more, to be clear of whatever it lies on as well.
    let stretch = abs(outward[0]) + abs(outward[1]) + abs(outward[2]);
    let relative_error = 4.8e-7 + 0.02 * depth_bias(instance);
    let error = point.tolerance + relative_error * max_component(stretch * point.magnitude + abs(outward[3]));

    let record = load_instance(instance);
    let material = material_of(record.family, record.material_row, s);
    let terminator = outward * vec4f(point.terminator_offset, 0.0);
    return SurfaceInteraction(with_normal_map(s, material), material, error * s.geometric, terminator, width);
}

fn interaction_of(ray: Ray, hit: Hit, reflected: f32) -> SurfaceInteraction {
    let point = ray.origin + hit.distance * depth_bias_factor(hit.instance) * ray.direction;
    let near = mesh_from_render(hit.instance) * vec4f(point, 1.0);
    let width = width_at(ray, hit.distance);
    var interaction = interaction_at(hit.instance, hit.face, near, -ray.direction, width, reflected);
    interaction.surface.triangle.nearness = widening() / max(width, 1e-30);  // the cone's apex is the eye
    return interaction;
}

// These two are in render space.
fn triangle_corners(instance: u32, face: u32) -> mat3x3f {
    let rows = corner_rows(face, POSITION_ROW);
    let corners = mat3x4f(vec4f(rows[0].xyz, 1.0), vec4f(rows[1].xyz, 1.0), vec4f(rows[2].xyz, 1.0));
    return render_from_mesh(instance) * corners;
}

fn triangle_normals(instance: u32, face: u32) -> mat3x3f {
    let rows = corner_rows(face, NORMAL_ROW);
    let inward = mesh_from_render(instance);
    return mat3x3f((rows[0].xyz * inward).xyz, (rows[1].xyz * inward).xyz, (rows[2].xyz * inward).xyz);
}
