// The sphere of radius 1 round the origin. See kind.wgsl for the interface.

// The schoolbook formula subtracts nearly equal numbers when the sphere is far away or very large;
// this one does not (Haines et al., Ray Tracing Gems, 2019).
fn intersect_sphere(instance: u32, ray: Ray, hit: Hit) -> Hit {
    let speed2 = dot(ray.direction, ray.direction);
    let t_closest = -dot(ray.origin, ray.direction) / speed2;
    let closest = ray.origin + t_closest * ray.direction;
    let half_chord2 = (1.0 - dot(closest, closest)) / speed2;
    // One root is a sum of like signs, and the other follows from the product of the two.
    let one = t_closest + select(-1.0, 1.0, t_closest >= 0.0) * sqrt(max(half_chord2, 0.0));
    let other = (dot(ray.origin, ray.origin) - 1.0) / (speed2 * one);
    let t = select(max(one, other), min(one, other), min(one, other) > 0.0);
    return nearer(hit, instance, select(MISSED, t, half_chord2 > 0.0 && t > 0.0));
}

// u is the longitude, with +z in the middle, and v the latitude.
fn point_on_sphere(instance: u32, near: NearPoint) -> ShapePoint {
    let normal = unit(near.position);
    let ring2 = max(dot(normal.xz, normal.xz), 1e-12);  // the squared distance from the axis
    let east = vec3f(normal.z, 0.0, -normal.x) / (TAU * ring2);
    var point: ShapePoint;
    point.position = normal;
    point.normal = normal;
    point.uv = 0.5 + vec2f(atan2(normal.x, normal.z + 1e-20) / TAU, atan2(normal.y, sqrt(ring2)) / PI);
    point.uv_gradients = mat2x3f(east, vec3f(0.0, inverseSqrt(ring2) / PI, 0.0));
    point.magnitude = 1.0;
    return point;
}

// Choose a direction in the cone that the sphere fills. How far off its near side is then depends only
// on that direction's angle from the cone's axis.
fn sample_sphere_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let depth = u.x * cone_depth(viewer, 1.0);
    let half_chord2 = 1.0 - dot(viewer, viewer) * depth * (2.0 - depth);
    let t = length(viewer) * (1.0 - depth) - sqrt(max(half_chord2, 0.0));
    let offset = sample_cone_to_ball(viewer, 1.0, u) * max(t, 1e-7);
    return ShapeSample(offset, viewer + offset);
}

// It shines outwards only, so nothing inside it samples it.
fn sphere_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return select(0.0, cone_to_ball_pdf(viewer, 1.0), dot(viewer, viewer) > 1.0);
}
