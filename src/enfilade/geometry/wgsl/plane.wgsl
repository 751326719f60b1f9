// The endless plane y = 0, facing up. See kind.wgsl for the interface.

// It reaches out to where float32 can no longer tell its points apart.
fn intersect_plane(instance: u32, ray: Ray, hit: Hit) -> Hit {
    let t = -ray.origin.y / ray.direction.y;
    let is_steep = abs(ray.direction.y) > 1e-7 * max_component(abs(ray.direction));
    return nearer(hit, instance, select(MISSED, t, is_steep && t > 0.0));
}

// Its uv is its local x and −z, in metres.
fn point_on_plane(instance: u32, near: NearPoint) -> ShapePoint {
    var point: ShapePoint;
    point.position = vec3f(near.position.x, 0.0, near.position.z);
    point.normal = vec3f(0.0, 1.0, 0.0);
    let local = local_from_mesh(instance);
    point.uv_gradients = mat2x3f(local.scale.x, 0.0, 0.0, 0.0, 0.0, -local.scale.z);
    point.uv = point.position * point.uv_gradients + vec2f(local.offset.x, -local.offset.z);
    point.magnitude = max(max_component(abs(near.position)), 1.0);
    return point;
}

// It fills half of all directions: choose one of them, short of the horizon, and see where it lands.
const PLANE_HORIZON = 1e-3;

fn sample_plane_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let direction = sample_cap(u, PLANE_HORIZON);
    let across = direction.xy * abs(viewer.y) / direction.z;
    return ShapeSample(vec3f(across.x, -viewer.y, across.y), vec3f(0.0, 1.0, 0.0));
}

fn plane_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return cap_pdf(PLANE_HORIZON);
}
