// One part of a signed distance field, inside the cube from −1 to 1. See kind.wgsl for the
// interface. Its formula is in the object's own space, so rays and points are carried there.

// #import geometry/sphere_tracing

fn intersect_field(instance: u32, ray: Ray, hit: Hit) -> Hit {
    let local = local_from_mesh(instance);
    let inside = span_in_cube(ray.origin, ray.direction);
    let cone = RayCone(
        ray.origin * local.scale + local.offset,
        ray.direction * local.scale,
        vec2f(max(inside.x, 0.0), min(inside.y, hit.distance)),
        ray.width,
        widening(),
    );
    return nearer(hit, instance, sphere_trace(load_field(load_instance(instance).root), cone));
}

fn point_on_field(instance: u32, near: NearPoint) -> ShapePoint {
    let local = local_from_mesh(instance);
    let field = load_field(load_instance(instance).root);
    let local_per_render = length(near.towards_viewer * local.scale);
    let width = near.cone_width * local_per_render;
    let found = project_onto_field(field, near.position * local.scale + local.offset, width);
    let axes = triplanar_axes(found.normal);

    var point: ShapePoint;
    point.position = (found.position - local.offset) / local.scale;
    point.normal = found.normal * local.scale;
    point.uv = found.position * axes;
    point.uv_gradients = mat2x3f(axes[0] * local.scale, axes[1] * local.scale);
    point.magnitude = max_component(abs(point.position));
    point.tolerance = 2.0 * field_tolerance(field, width) / local_per_render;
    return point;
}

// Its points are not known, so aim at the ball round its cube, and right through that.
const CUBE_RADIUS = 1.7320508;

fn sample_field_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let direction = sample_cone_to_ball(viewer, CUBE_RADIUS, u);
    return ShapeSample(direction * (length(viewer) + CUBE_RADIUS), -direction);
}

fn field_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return cone_to_ball_pdf(viewer, CUBE_RADIUS);
}

// An implicit kind has this function too: where the ray of such a sample meets it, or MISSED.
fn locate_field_emitter(instance: u32, ray: Ray) -> f32 {
    return intersect_field(instance, ray, Hit(MISSED, NOTHING, 0u, 0u)).distance;
}
