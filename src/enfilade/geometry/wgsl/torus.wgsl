// A torus round y whose outer radius is 1. See kind.wgsl for the interface.
//
// The textbook intersection solves a quartic, whose coefficients in float32 lose a thin tube or a
// distant one altogether. Instead this finds the first root of
//
//     f(s) = (ρ − ring)² + y² − tube²,   where ρ is the distance from the axis at s along the ray.
//
// f is convex, then concave while the ray passes the axis, then convex again, and the two points of
// inflection have a closed form. On a piece that bends one way only, Newton's method from the proper
// end closes in on the first root from one side, or shows that there is none.

// #import geometry/slab_test

const TORUS_NEWTON_STEPS = 40u;  // a grazing ray gains only a bit or less with each
const TORUS_TOLERANCE = 2e-7;

struct Torus {
    ring: f32,        // the radius of the centre line
    tube: f32,
    last_angle: f32,  // round the tube, at which the surface ends: π, unless it meets the axis
}

fn torus_from(parameters: vec3f) -> Torus {
    return Torus(parameters.x, parameters.y, parameters.z);
}

fn intersect_torus(instance: u32, ray: Ray, hit: Hit) -> Hit {
    let torus = torus_from(shape_parameters(instance));

    // Start again from just outside its box, so that s is small however far the ray has come.
    let halves = vec3f(1.0, torus.tube, 1.0) * 1.01 + 1e-6;
    let in_box = span_in_cube(ray.origin / halves, ray.direction / halves);
    let t_start = max(in_box.x * 0.999999, 0.0);
    let speed = length(ray.direction);
    let origin = ray.origin + t_start * ray.direction;
    let direction = ray.direction / speed;
    let s_end = (min(in_box.y * 1.000001, hit.distance) - t_start) * speed;

    // Seen along y, the ray is a line with ρ² = gap² + level² (s − s_nearest)². Then f″ is zero
    // where ρ³ = ring × level² × gap². The least gap keeps those points off the kink on the axis.
    let level2 = max(dot(direction.xz, direction.xz), 1e-12);
    let s_nearest = -dot(origin.xz, direction.xz) / level2;
    let nearest = origin.xz + s_nearest * direction.xz;
    let gap2 = max(dot(nearest, nearest), 1e-12);
    let rho2 = pow(max(torus.ring * level2 * gap2, 1e-30), 2.0 / 3.0);
    let half_concave = sqrt(max(rho2 - gap2, 0.0) / level2);
    var ends = array<f32, 3>(s_nearest - half_concave, s_nearest + half_concave, s_end);

    // Try the three pieces in turn. A ray that starts inside looks for a root of −f.
    let is_outside = torus_function(torus, origin, direction).value > 0.0;
    var span = vec2f(0.0);
    var s = MISSED;
    for (var piece = 0u; piece < 3u && s == MISSED && span.y < s_end; piece++) {
        span = vec2f(span.y, clamp(ends[piece], span.y, s_end));
        if span.x < span.y {
            s = torus_root(torus, origin, direction, span, is_outside, (piece != 1u) == is_outside);
        }
    }
    let t = t_start + s / speed;
    return nearer(hit, instance, select(MISSED, t, s < MISSED && t > 0.0));
}

struct ValueAndSlope {
    value: f32,
    slope: f32,
}

fn torus_function(torus: Torus, point: vec3f, direction: vec3f) -> ValueAndSlope {
    let from_ring = point - torus.ring * torus_outward(point);
    return ValueAndSlope(dot(from_ring, from_ring) - torus.tube * torus.tube, 2.0 * dot(from_ring, direction));
}

// The level unit vector that points away from the axis.
fn torus_outward(point: vec3f) -> vec3f {
    return unit(vec3f(point.x, 0.0, point.z + 1e-15));
}

// The first root in a span of ±f, which is positive where the span begins. The tangents of a convex
// function lie below it, so steps from the start never pass the root. A concave one has a root only
// if it ends below zero, and steps back from that end never pass it.
fn torus_root(torus: Torus, origin: vec3f, direction: vec3f, span: vec2f, is_outside: bool, is_convex: bool) -> f32 {
    let side = select(-1.0, 1.0, is_outside);
    var s = select(span.y, span.x, is_convex);
    for (var iteration = 0u; iteration < TORUS_NEWTON_STEPS; iteration++) {
        let f = torus_function(torus, origin + s * direction, direction);
        let is_before_root = side * f.value > 0.0;
        let is_falling = side * f.slope < 0.0;
        let step = select(0.0, -f.value / f.slope, is_falling);
        let leaves_span = !is_falling || s + step > span.y;
        if is_before_root && select(iteration == 0u, leaves_span, is_convex) {
            return MISSED;
        }
        // Only rounding can have taken it past the root.
        if is_before_root != is_convex || abs(step) < TORUS_TOLERANCE {
            break;
        }
        s = max(s + step, span.x);
    }
    return s;
}

// u is the longitude, with +z in the middle, and v the angle round the tube.
fn point_on_torus(instance: u32, near: NearPoint) -> ShapePoint {
    let torus = torus_from(shape_parameters(instance));
    let outward = torus_outward(near.position);
    let normal = unit(near.position - torus.ring * outward);
    let cosine = dot(normal, outward);
    let rho = max(torus.ring + torus.tube * cosine, 1e-6);
    let east = vec3f(outward.z, 0.0, -outward.x);
    let north = vec3f(0.0, cosine, 0.0) - normal.y * outward;
    var point: ShapePoint;
    point.position = torus.ring * outward + torus.tube * normal;
    point.normal = normal;
    point.uv = 0.5 + vec2f(atan2(outward.x, outward.z) / TAU, atan2(normal.y, cosine + 1e-20) / (2.0 * torus.last_angle));
    point.uv_gradients = mat2x3f(east / (TAU * rho), north / (2.0 * torus.last_angle * max(torus.tube, 1e-9)));
    point.magnitude = 4.0;  // it is found by more steps, each with its rounding, than a sphere's point
    return point;
}

// A point that is uniform in the two angles. A unit square of `u` covers an area that is the length of
// the tube's profile, times that of the circle round the axis through the point.
fn sample_torus_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let torus = torus_from(shape.parameters);
    let around = on_circle(u.x);
    let outward = vec3f(around.y, 0.0, around.x);
    let angle = (2.0 * u.y - 1.0) * torus.last_angle;
    let normal = cos(angle) * outward + vec3f(0.0, sin(angle), 0.0);
    return ShapeSample(torus.ring * outward + torus.tube * normal - viewer, normal);
}

fn torus_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    let torus = torus_from(shape.parameters);
    let rho = length((viewer + sample.offset).xz);
    return solid_angle_pdf(1.0 / max(2.0 * torus.last_angle * torus.tube * TAU * rho, 1e-12), sample);
}
