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
    let sine = circle.z / max(distance(circle.xy, point), 0.5 * circle.z + 1e-30);
    return select(PI, asin(min(sine, 1.0)), sine < 1.0);
}

fn sample_aim(aimed_at: Target, point: vec2f) -> vec2f {
    let angle = (2.0 * aimed_at.spare - 1.0) * half_angle(aimed_at.circle, point);
    let toward = unit(vec3f(aimed_at.circle.xy - point + vec2f(1e-20, 0.0), 0.0)).xy;
    return normalize(turned(toward, vec2f(cos(angle), sin(angle))));
}

// Lines across a circle are spread evenly, unless it is the vast one round an endless piece. Then
// they are spread evenly over asinh(x / VIEW_SIZE), so that many pass through the picture.
fn is_vast(circle: vec3f) -> bool {
    return HAS_ENDLESS && circle.z >= HORIZON;
}

fn squeezed(circle: vec3f, x: f32) -> f32 {
    let y = abs(x) / VIEW_SIZE;
    return select(x, sign(x) * log(y + sqrt(y * y + 1.0)), is_vast(circle));
}

// A number from −half to half, in a circle.
fn sample_across(circle: vec3f, half: f32, u: f32) -> f32 {
    let x = (2.0 * u - 1.0) * squeezed(circle, half);
    let grown = exp(select(0.0, x, is_vast(circle)));
    return select(x, 0.5 * VIEW_SIZE * (grown - 1.0 / grown), is_vast(circle));
}

// One over the pdf of a line that passes the circle's centre at some distance.
fn width_across(circle: vec3f, offset: f32) -> f32 {
    return 2.0 * squeezed(circle, circle.z) * select(1.0, length(vec2f(VIEW_SIZE, offset)), is_vast(circle));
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
        if is_met {
            let width = width_across(row.xyz, dot(ray.origin - row.xy, left_of(ray.direction)));
            let spread = select(half_angle(row.xyz, ray.origin), PI * width, is_from_afar);
            density += 0.5 * (end - start) / max(spread, 1e-30);
        }
        start = end;
    }
    return density;
}
