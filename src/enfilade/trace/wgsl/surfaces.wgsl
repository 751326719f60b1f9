// From "this ray met that instance" to a Surface and its Material.

// A shape's properties at one point, in mesh space.
struct Patch {
    point: vec3f,
    outward: vec3f,
    normal: vec3f,       // from the vertices, or zero
    uv: vec2f,
    uv_slopes: mat2x3f,  // how u and v change with the point
    color: vec3f,
    bulge: vec3f,        // from the flat face to the curved surface that its normals suggest
    size: f32,           // of the numbers involved, which sets how far off rounding can be
    slack: f32,          // how far off a field's march can be, in render space
}

fn plane_patch(near: vec3f) -> Patch {
    var p: Patch;
    p.point = vec3f(near.x, 0.0, near.z);
    p.outward = vec3f(0.0, 1.0, 0.0);
    p.size = max(largest(abs(near)), 1.0);
    p.uv_slopes = mat2x3f(1.0, 0.0, 0.0, 0.0, 0.0, -1.0);  // a normal map needs only their directions
    return p;
}

fn sphere_patch(near: vec3f) -> Patch {
    var p: Patch;
    let n = unit(near);
    p.point = n;
    p.outward = n;
    p.size = 1.0;
    let ring2 = max(n.x * n.x + n.z * n.z, 1e-12);
    p.uv = 0.5 + vec2f(atan2(n.x, n.z + 1e-20) / TAU, atan2(n.y, sqrt(ring2)) / PI);
    let east = vec3f(n.z, 0.0, -n.x) / (TAU * ring2);
    p.uv_slopes = mat2x3f(east, vec3f(0.0, inverseSqrt(ring2) / PI, 0.0));
    return p;
}

fn field_patch(instance: u32, near: vec3f, towards_viewer: vec3f, width: f32) -> Patch {
    let scale = local_scale(instance).xyz;
    let offset = local_offset(instance).xyz;
    let field = load_field(load_instance(instance).root);
    let speed = length(towards_viewer * scale);
    let found = settle(field, near * scale + offset, width * speed);
    let axes = uv_axes(found.normal);

    var p: Patch;
    p.point = (found.point - offset) / scale;
    p.outward = found.normal * scale;
    p.uv = found.point * axes;
    p.uv_slopes = mat2x3f(axes[0] * scale, axes[1] * scale);
    p.size = largest(abs(p.point));
    p.slack = 2.0 * tolerance(field, width * speed) / speed;
    return p;
}

fn triangle_patch(face: u32, near: vec3f, towards_viewer: vec3f) -> Patch {
    var p: Patch;
    let places = corner_rows(face, 0u);
    let normals = corner_rows(face, 1u);
    let ab = places[1] - places[0];
    let ac = places[2] - places[0];
    let area = cross(ab.xyz, ac.xyz);
    p.outward = unit(area);
    let from_a = near - places[0].xyz;
    p.point = near - dot(from_a, p.outward) * p.outward;
    p.size = largest(max(abs(places[0].xyz), max(abs(places[1].xyz), abs(places[2].xyz))));

    // The weights of b and c are linear in the point; these are their gradients.
    let slopes = mat2x3f(cross(ac.xyz, p.outward), cross(p.outward, ab.xyz))
        * (1.0 / max(dot(area, p.outward), 1e-35));
    let bc = saturate(from_a * slopes);
    let weights = vec3f(max(1.0 - bc.x - bc.y, 0.0), bc) / max(bc.x + bc.y, 1.0);

    let blended = normals * weights;
    p.normal = blended.xyz;
    p.uv = vec2f((places * weights).w, blended.w);
    let along_v = vec2f(normals[1].w, normals[2].w) - normals[0].w;
    p.uv_slopes = slopes * mat2x2f(vec2f(ab.w, ac.w), along_v);
    if ROWS_PER_VERTEX > 2u {
        p.color = (corner_rows(face, 2u) * weights).xyz;
    }

    // Shadow rays that leave the flat face would be caught by its neighbours, in jagged steps. So
    // they start above each corner's tangent plane (Johannes Hanika, 2021).
    let side = sign(dot(p.outward, towards_viewer) * dot(p.outward, p.normal));
    p.bulge = weights.x * rise(p.point, places[0].xyz, side * normals[0].xyz)
        + weights.y * rise(p.point, places[1].xyz, side * normals[1].xyz)
        + weights.z * rise(p.point, places[2].xyz, side * normals[2].xyz);
    return p;
}

fn rise(point: vec3f, corner: vec3f, normal: vec3f) -> vec3f {
    return max(dot(corner - point, normal), 0.0) * normal / max(dot(normal, normal), 1e-20);
}

struct SurfaceInteraction {
    surface: Surface,
    material: Material,
    clearance: vec3f,  // add or subtract this to be surely on one side, in spite of rounding
    bulge: vec3f,
    width: f32,
}

// The surface near a point in mesh space, as seen by a ray of some width from the side `view`.
fn interaction_at(
    instance: u32, face: u32, near: vec3f, view: vec3f, width: f32, reflected: f32,
) -> SurfaceInteraction {
    let inward = mesh_from_render(instance);
    let outward = render_from_mesh(instance);
    var p: Patch;
    if is_mesh(instance) {
        p = triangle_patch(face, near, inward * vec4f(view, 0.0));
    } else if is_field(instance) {
        p = field_patch(instance, near, inward * vec4f(view, 0.0), width);
    } else if is_plane(instance) {
        p = plane_patch(near);
    } else if HAS_SPHERES {
        p = sphere_patch(near);
    }

    var s: Surface;
    let scale = local_scale(instance).xyz;
    s.position = outward * vec4f(p.point, 1.0);
    s.local = p.point * scale + local_offset(instance).xyz;
    s.view = view;
    s.reflected = reflected;
    s.uv = p.uv;
    s.color = p.color;
    // Normals are carried by the transpose of the inverse.
    s = face_viewer(s, unit((p.outward * inward).xyz), (p.normal * inward).xyz);

    // The ray's round cross-section falls on the surface as an ellipse; dx and dy are its axes.
    let slant = max(dot(s.geometric, view), 1e-4);
    let across = select(unit(cross(s.geometric, view)), frame_around(s.geometric)[0], slant > 0.9999);
    let axes = mat2x3f(across * width, cross(s.geometric, across) * width / slant);
    let dx = inward * vec4f(axes[0], 0.0);
    let dy = inward * vec4f(axes[1], 0.0);
    s.dx = Change(axes[0], dx * scale, dx * p.uv_slopes);
    s.dy = Change(axes[1], dy * scale, dy * p.uv_slopes);

    let about = load_instance(instance);
    let m = material_of(about.family, about.material_row, s);
    // Four roundings of the largest number that the position was computed from.
    let stretch = abs(outward[0]) + abs(outward[1]) + abs(outward[2]);
    // A flat thing needs more, to be clear of whatever it lies on as well.
    let share = 4.8e-7 + 0.02 * local_scale(instance).w;
    let error = p.slack + share * largest(stretch * p.size + abs(outward[3]));
    let bulge = outward * vec4f(p.bulge, 0.0);
    return SurfaceInteraction(with_normal_map(s, m), m, error * s.geometric, bulge, width);
}

fn interaction_of(ray: Ray, hit: Hit, reflected: f32) -> SurfaceInteraction {
    let point = ray.origin + hit.distance * depth_bias_factor(hit.instance) * ray.direction;
    let near = mesh_from_render(hit.instance) * vec4f(point, 1.0);
    let width = width_at(ray, hit.distance);
    return interaction_at(hit.instance, hit.face, near, -ray.direction, width, reflected);
}

// What a shadow ray keeps. In the path tracer bounced rays bring the light that glass bends, but no
// such ray can find a lamp; so only a lamp's light goes straight on, and only through smooth glass.
fn light_let_through(c: SurfaceInteraction, ray: Ray) -> vec3f {
    let m = c.material;
    let is_stopped = IS_PATH && is_glass(m) && (ray.width < 0.0 || is_frosted(m));
    let inside = distance(ray.origin, c.surface.position) * f32(!c.surface.front);
    return transparency(m, c.surface) * exp(-m.absorption * METRES * inside) * f32(!is_stopped);
}

// A ray is one point of its pixel. Edges are smoothed by taking more.
fn irradiance_spread() -> f32 {
    return 0.0;
}
