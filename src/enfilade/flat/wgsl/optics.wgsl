// What happens to light at an edge. Both renderers use this, since light can be followed either way.

struct Photon {
    ray: Ray,
    light: vec3f,
    medium: u32,
}

struct Meeting {
    distance: f32,
    edge: Edge,    // with its normal towards the ray
    beyond: u32,   // the medium on the other side
    surface: u32,  // whose material the edge has; NOTHING if it is hidden inside another piece
    found: Found,
}

// The next edge on a photon's ray, which begins `first` metres along it.
fn meet(p: Photon, first: f32) -> Meeting {
    let found = first_edge(p.ray, first);
    var m: Meeting;
    m.distance = select(found.crossing.distance, ENDLESS, found.piece == NOTHING);
    m.beyond = found.piece;
    m.found = found;
    if (HAS_BOUNCES || HAS_MEDIA || HAS_CONTACTS || IS_SCATTER) && found.piece != NOTHING {
        m.edge = edge_near(found.piece, found.crossing.own);
        m.edge.normal *= found.crossing.side;
        if HAS_MEDIA || HAS_CONTACTS {
            // Looking just past the edge finds a piece that touches this one, with no air between.
            let past = medium_beside(m.edge.point, -m.edge.normal, m.edge.nudge);
            m.beyond = foremost(past, select(NOTHING, found.piece, is_opaque(found.piece)));
            m.edge.nudge = select(m.edge.nudge, max(m.edge.nudge, nudge_at(m.beyond, m.edge.point)), is_opaque(m.beyond));
        }
    }
    m.surface = select(foremost(m.beyond, p.medium), NOTHING, m.beyond == p.medium || found.piece == NOTHING);
    return m;
}

// Where an endless medium is cut off, light goes on as if it were not.
fn is_at_horizon(m: Meeting) -> bool {
    return is_endless(m.surface) && length(m.edge.point) > 0.99 * HORIZON;
}

fn absorption_in(medium: u32) -> vec3f {
    return select(vec3f(0.0), filtered(piece_row(medium, 5u).rgb), HAS_ABSORPTION && medium != NOTHING);
}

// By the law of Beer and Lambert.
fn transmittance(medium: u32, distance: f32) -> vec3f {
    if !HAS_ABSORPTION {
        return vec3f(1.0);
    }
    return exp(-absorption_in(medium) * clamp(distance, 0.0, FAR));
}

// By Cauchy's law, from the index at 587.6 nm. There 1 / λ² is 2.89625 for each µm².
fn index_in(medium: u32) -> f32 {
    let about = piece_row(medium, 4u);
    let change = select(0.0, about.z * (1e6 / max(wavelength * wavelength, 1.0) - 2.89625), IS_SPECTRAL);
    return select(max(about.y + change, 1e-3), 1.0, is_opaque(medium) || medium == NOTHING);
}

// What a pixel inside an opaque piece shows.
fn fill_of(piece: u32) -> vec3f {
    let paint = piece_row(piece, 2u);
    return paint.rgb * (1.0 - 0.7 * paint.w) + fetch(table, FIRST_GLOW + piece).rgb;
}

// The lines that show where glass and detectors are.
fn outline_at(point: vec2f, around: Survey) -> vec3f {
    var gap = select(abs(around.distance), NOWHERE, is_opaque(around.nearest));
    for (var n = 0u; n < DETECTOR_COUNT; n++) {
        let ends = fetch(table, FIRST_DETECTOR + n);
        let along = ends.zw - ends.xy;
        gap = min(gap, distance(point, ends.xy + saturate(dot(point - ends.xy, along) / max(dot(along, along), 1e-30)) * along));
    }
    let width = max(1.2 * job.pixel, job.half.y / 250.0);
    return select(vec3f(0.0), fetch(table, OUTLINE_ROW).rgb * saturate(1.0 - gap / width), HAS_OUTLINES);
}

// The share of unpolarised light that is reflected, from the sines on the two sides.
fn fresnel(sine: f32, ratio: f32) -> f32 {
    let here = sqrt(saturate(1.0 - sine * sine));
    let there = sqrt(saturate(1.0 - sine * sine / (ratio * ratio)));
    let amplitudes = vec2f(here - ratio * there, ratio * here - there) / (vec2f(here + ratio * there, ratio * here + there) + 1e-20);
    return select(0.5 * dot(amplitudes, amplitudes), 1.0, abs(sine) >= ratio);
}

// A matte surface spreads light evenly over the sine of its angle. Roughness goes part of the way:
// it jostles the sine, and folds it back at ±1. So it loses no light, and is the same both ways.
fn jostled(sine: f32, roughness: f32, u: vec2f) -> f32 {
    if !HAS_ROUGHNESS {
        return sine;
    }
    let step = roughness * roughness * sqrt(-2.0 * log(1.0 - u.x)) * on_circle(u.y).x;
    return 1.0 - abs(4.0 * fract((sine + step + 1.0) / 4.0) - 2.0);
}

struct Outcome {
    photon: Photon,
    is_matte: bool,
}

// `u.x` picks what happens and `u.y` a matte direction. With `is_plain` the likeliest happens.
fn interact(p: Photon, m: Meeting, u: vec2f, seed: u32, is_plain: bool) -> Outcome {
    let paint = piece_row(m.surface, 2u);
    let about = piece_row(m.surface, 4u);
    let n = m.edge.normal;
    let along = left_of(n);
    let roughness = about.w * f32(!is_plain);
    var sine = jostled(clamp(dot(p.ray.direction, along), -1.0, 1.0), roughness, random_pair(seed));

    var parts = vec3f(paint.w, 0.0, 0.0);  // mirrored, passed and matte
    var ratio = 1.0;
    let is_cut = is_at_horizon(m);
    if HAS_MEDIA {
        ratio = index_in(m.beyond) / index_in(p.medium);
        let clear = min(about.x, 1.0 - paint.w) * f32(!is_opaque(m.surface));
        let reflected = select(fresnel(sine, ratio), 0.0, is_cut);
        parts += clear * vec3f(reflected, 1.0 - reflected, 0.0);
    }
    parts.z = saturate(1.0 - parts.x - parts.y - 1e-6);

    // A faint reflection, drawn as a line, needs more rays than its share.
    var chances = select(parts, max(parts, 0.15 * sign(parts)), IS_SCATTER);
    chances = select(chances, vec3f(parts == vec3f(largest(parts))), is_plain);
    chances /= chances.x + chances.y + chances.z;
    let is_matte = chances.z > 0.0 && u.x >= chances.x + chances.y;
    let passes = chances.y > 0.0 && !is_matte && u.x >= chances.x;
    let weights = parts / max(chances, vec3f(1e-20));
    var weight = select(select(weights.x, weights.y, passes), weights.z * f32(!is_plain), is_matte);

    // Snell's law. A pixel's ray carries radiance, which is n times as high where the index is n.
    sine = select(sine, sine / ratio, passes && !is_cut);
    weight *= select(1.0, select(1.0 / ratio, select(1.0, ratio, is_cut), IS_SCATTER), passes);
    sine = select(jostled(sine, roughness, random_pair(seed + 1u)), 2.0 * u.y - 1.0, is_matte);

    let side = select(n, -n, passes);
    // A mirrored ray keeps its cosine, which its sine tells only roughly if it grazes.
    let is_mirrored = !passes && !is_matte && roughness == 0.0;
    let cosine = select(sqrt(saturate(1.0 - sine * sine)), abs(dot(p.ray.direction, n)), is_mirrored);
    let direction = sine * along + cosine * side;
    var next = Photon(
        Ray(m.edge.point + m.edge.nudge * side, normalize(direction)),
        p.light * weight * filtered(paint.rgb),
        select(p.medium, m.beyond, passes),
    );
    if HAS_MEDIA && m.surface == NOTHING {
        next = Photon(Ray(m.edge.point - m.edge.nudge * n, p.ray.direction), p.light, p.medium);
    }
    return Outcome(next, is_matte && m.surface != NOTHING);
}

// Russian roulette, for light that began as 1: what is left of it, or nothing. A long path costs
// more, and is given up sooner.
fn survivor(light: vec3f, bounce: u32, u: f32) -> vec3f {
    let worth = select(3.0 * sqrt(largest(light)), largest(light), bounce > TRAPPED_BOUNCES);
    let chance = select(1.0, min(worth, 1.0), bounce > 2u);
    return select(vec3f(0.0), light / max(chance, 1e-30), u < chance);
}

// Light in a fibre may bounce thousands of times, and must be followed to its end. Light between
// perfect mirrors has no end. They are told apart by how far the light has gone without any loss,
// and the size of the box that it has stayed in meanwhile.
const TRAPPED_BOUNCES = 200u;
const TRAPPED_LAPS = 64.0;  // diagonals of that box

struct Journey {
    low: vec2f,
    high: vec2f,
    length: f32,
}

fn journey_from(point: vec2f) -> Journey {
    return Journey(point, point, 0.0);
}

fn journey_to(m: Meeting, so_far: Journey, p: Photon, bounce: u32) -> Journey {
    let tint = select(filtered(piece_row(m.surface, 2u).rgb), vec3f(1.0), m.surface == NOTHING);
    let kept = p.light * tint * transmittance(p.medium, m.distance);
    let point = m.edge.point;
    var journey = Journey(min(so_far.low, point), max(so_far.high, point), so_far.length + m.distance);
    if bounce == 0u || largest(kept) < 0.99999 * largest(p.light) {
        journey = journey_from(point);
    }
    return journey;
}

fn is_spent(journey: Journey, bounce: u32) -> bool {
    let is_trapped = bounce >= TRAPPED_BOUNCES && journey.length > TRAPPED_LAPS * distance(journey.low, journey.high);
    return bounce >= BOUNCES || (ENDS_WHEN_TRAPPED && is_trapped);
}
