// Rays that miss everything only find the ambient light, which is known. So rays are aimed at
// *targets*: circles that together hold all the pieces. Each has a worth, in its last number.

// Rays are dealt out in whole shares, so that any so many of them in a row give each target just its due.
const SHARES = select(64.0, 32.0, TARGET_COUNT <= 8u);

// Those who look from near one point deal them alike: more to what is worth more, or looks larger.
struct Dealer {
    point: vec2f,
    total: f32,
}

fn weight_of(row: vec4f, point: vec2f) -> f32 {
    let gap = row.xy - point;
    let sine = row.z * inverseSqrt(dot(gap, gap) + 1e-30);
    return row.w * select(3.0, sine + 0.5 * sine * sine * sine, sine < 1.0);
}

fn dealer_at(point: vec2f) -> Dealer {
    var total = 1e-30;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        total += weight_of(fetch(table, FIRST_TARGET + n), point);
    }
    return Dealer(point, total);
}

// Where target n's part of [0, 1) ends, given the weight up to there. Each gets at least one share.
fn end_of(dealer: Dealer, n: u32, weight: f32) -> f32 {
    return (round(weight / dealer.total * (SHARES - f32(TARGET_COUNT))) + f32(n + 1u)) / SHARES;
}

struct Target {
    number: u32,
    circle: vec3f,
    spare: f32,  // what is left of the random number
}

fn pick_target(dealer: Dealer, u: f32) -> Target {
    var picked: Target;
    var weight = 0.0;
    var start = 0.0;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        let row = fetch(table, FIRST_TARGET + n);
        weight += weight_of(row, dealer.point);
        let end = end_of(dealer, n, weight);
        if u >= start {
            picked = Target(n, row.xyz, (u - start) / (end - start));
        }
        start = end;
    }
    return picked;
}

// Half the angle that a circle fills, seen from a point.
fn half_angle(circle: vec3f, point: vec2f) -> f32 {
    let sine = circle.z / distance(circle.xy, point);
    return select(PI, asin(min(sine, 1.0)), sine < 1.0);
}

fn sample_aim(aimed_at: Target, point: vec2f) -> vec2f {
    let angle = (2.0 * aimed_at.spare - 1.0) * half_angle(aimed_at.circle, point);
    let toward = unit(vec3f(aimed_at.circle.xy - point + vec2f(1e-20, 0.0), 0.0)).xy;
    return normalize(turned(toward, vec2f(cos(angle), sin(angle))));
}

// For each radian; or for a line from afar, for each radian and metre. A ray can be for any target
// that it meets; it surely meets the one that is `known`.
fn aim_density(dealer: Dealer, ray: Ray, known: u32, is_from_afar: bool) -> f32 {
    var density = 1e-30;
    var weight = 0.0;
    var start = 0.0;
    for (var n = 0u; n < TARGET_COUNT; n++) {
        let row = fetch(table, FIRST_TARGET + n);
        weight += weight_of(row, dealer.point);
        let end = end_of(dealer, n, weight);
        let inside = chord(row.xyz, ray);
        let is_met = inside.y > select(0.0, inside.x, is_from_afar) || n == known;
        let spread = select(half_angle(row.xyz, ray.origin), TAU * row.z, is_from_afar);
        density += select(0.0, 0.5 * (end - start) / spread, is_met);
        start = end;
    }
    return density;
}
