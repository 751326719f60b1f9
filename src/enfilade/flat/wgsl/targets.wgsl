// Importance sampling of rays by bounding circles. A ray that misses everything finds only the ambient
// light, which is known. So rays are aimed at *targets*: circles that together hold all the
// primitives, each with an importance. One target is chosen, and then a ray that meets it. A ray may
// meet several, so its pdf is the sum over those.

// Each target's probability is a whole number of strata, so that any so many stratified samples in a
// row give it exactly its due.
const STRATA = select(64.0, 32.0, TARGET_COUNT <= 8u);

// The choice among targets as made near one point. It favours the important and what looks large.
struct TargetDistribution {
    point: vec2f,
    total_weight: f32,
}

fn target_circle(n: u32) -> vec3f {
    return fetch(table, FIRST_TARGET + n).xyz;
}

// Its importance, times roughly the arcsine that `half_angle` takes.
fn target_weight(n: u32, point: vec2f) -> f32 {
    let row = fetch(table, FIRST_TARGET + n);
    let offset = row.xy - point;
    let sine = row.z * inverseSqrt(dot(offset, offset) + 1e-30);
    return row.w * select(3.0, sine + 0.5 * sine * sine * sine, sine < 1.0);
}

fn targets_from(point: vec2f) -> TargetDistribution {
    var total_weight = 1e-30;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        total_weight += target_weight(n, point);
    }
    return TargetDistribution(point, total_weight);
}

// The CDF after target n, from the sum of the weights up to there. Each gets at least one stratum.
fn target_cdf(targets: TargetDistribution, n: u32, weight: f32) -> f32 {
    return (round(weight / targets.total_weight * (STRATA - f32(TARGET_COUNT))) + f32(n + 1u)) / STRATA;
}

struct Target {
    index: u32,
    circle: vec3f,
    u: f32,  // the random number, stretched back over [0, 1) to be used again
}

fn choose_target(targets: TargetDistribution, u: f32) -> Target {
    var chosen: Target;
    var weight = 0.0;
    var before = 0.0;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        weight += target_weight(n, targets.point);
        let cdf = target_cdf(targets, n, weight);
        if u >= before {
            chosen = Target(n, target_circle(n), (u - before) / (cdf - before));
        }
        before = cdf;
    }
    return chosen;
}

// Half the angle that a circle subtends at a point.
fn half_angle(circle: vec3f, point: vec2f) -> f32 {
    let sine = circle.z / max(distance(circle.xy, point), 0.5 * circle.z + 1e-30);
    return select(PI, asin(min(sine, 1.0)), sine < 1.0);
}

// A uniform direction within that angle.
fn sample_direction_to(chosen: Target, point: vec2f) -> vec2f {
    let angle = (2.0 * chosen.u - 1.0) * half_angle(chosen.circle, point);
    let to_center = unit(vec3f(chosen.circle.xy - point + vec2f(1e-20, 0.0), 0.0)).xy;
    return normalize(rotate(to_center, vec2f(cos(angle), sin(angle))));
}

// Offsets from a circle's centre are uniform, unless it is the horizon round an unbounded primitive.
// Then they are uniform in asinh(x / the view's height), so that many lines pass through the picture.
fn is_horizon(circle: vec3f) -> bool {
    return HAS_UNBOUNDED && circle.z >= scene_size().horizon;
}

fn warped_offset(circle: vec3f, x: f32) -> f32 {
    let y = abs(x) / scene_size().view;
    return select(x, sign(x) * log(y + sqrt(y * y + 1.0)), is_horizon(circle));
}

// From −limit to limit.
fn sample_offset(circle: vec3f, limit: f32, u: f32) -> f32 {
    let x = (2.0 * u - 1.0) * warped_offset(circle, limit);
    let growth = exp(select(0.0, x, is_horizon(circle)));
    return select(x, 0.5 * scene_size().view * (growth - 1.0 / growth), is_horizon(circle));
}

// A directed line across a circle. Its origin is the middle of its chord.
fn sample_line(circle: vec3f, u: vec2f) -> Ray {
    let direction = normalize(on_circle(u.x));
    return Ray(circle.xy + sample_offset(circle, circle.z, u.y) * left_of(direction), direction);
}

// In radians × metres.
fn inverse_line_pdf(circle: vec3f, line: Ray) -> f32 {
    let offset = dot(line.origin - circle.xy, left_of(line.direction));
    let stretch = select(1.0, length(vec2f(scene_size().view, offset)), is_horizon(circle));
    return 2.0 * TAU * warped_offset(circle, circle.z) * stretch;
}

// The pdf of a direction from a point, or of a whole line. The `chosen` target counts as met, even if
// rounding says that it is not.
fn target_pdf(targets: TargetDistribution, ray: Ray, chosen: u32, is_line: bool) -> f32 {
    var pdf = 1e-30;
    var weight = 0.0;
    var before = 0.0;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        weight += target_weight(n, targets.point);
        let cdf = target_cdf(targets, n, weight);
        let circle = target_circle(n);
        let inside = span_in_circle(circle, ray);
        if inside.y > select(0.0, inside.x, is_line) || n == chosen {
            let measure = select(2.0 * half_angle(circle, ray.origin), inverse_line_pdf(circle, ray), is_line);
            pdf += (cdf - before) / max(measure, 1e-30);
        }
        before = cdf;
    }
    return pdf;
}
