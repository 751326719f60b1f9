// The disk of radius 1 in the plane z = 0, facing +z. See kind.wgsl for the interface.

fn intersect_disk(instance: u32, ray: Ray, hit: Hit) -> Hit {
    let t = -ray.origin.z / ray.direction.z;
    let on_plane = ray.origin.xy + t * ray.direction.xy;
    let is_hit = ray.direction.z != 0.0 && t > 0.0 && dot(on_plane, on_plane) <= 1.0;
    return nearer(hit, instance, select(MISSED, t, is_hit));
}

fn point_on_disk(instance: u32, near: NearPoint) -> ShapePoint {
    var point: ShapePoint;
    point.position = vec3f(near.position.xy, 0.0);
    point.normal = vec3f(0.0, 0.0, 1.0);
    point.uv = 0.5 + 0.5 * near.position.xy;
    point.uv_gradients = mat2x3f(0.5, 0.0, 0.0, 0.0, 0.5, 0.0);
    point.magnitude = 1.0;
    return point;
}

// A point that is uniform over its area, which is π.
fn sample_disk_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    return ShapeSample(vec3f(sample_disk(u), 0.0) - viewer, vec3f(0.0, 0.0, 1.0));
}

fn disk_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return solid_angle_pdf(1.0 / PI, sample);
}
