// `scatter`, first pass: rays leave the sources, and their paths are written down.

@group(0) @binding(8) var given: texture_2d<u32>;  // each ray's source, two numbers and wavelength

const BEAM = 0.0;
const GLOW = 1.0;

struct Start {
    ray: Ray,
    row: vec4f,   // the source's light
    weight: f32,  // by which to multiply that, for watts
    source: u32,  // the piece that it leaves, if any
}

fn from_beam(row: u32, u: vec2f) -> Start {
    let place = fetch(table, row);
    let shape = fetch(table, row + 1u);
    // Given rays are evenly spaced in both at once, as a fan would be drawn.
    let angle = (select(u.y, u.x, IS_GIVEN) - 0.5) * shape.y;
    let origin = place.xy + (u.x - 0.5) * shape.x * vec2f(-place.w, place.z);
    let direction = turned(place.zw, vec2f(cos(angle), sin(angle)));
    return Start(Ray(origin, normalize(direction)), fetch(table, row + 2u), 1.0, NOTHING);
}

// The lines that cross a circle: 2π of directions, each 2r wide. This one starts at its middle.
fn line_across(circle: vec3f, u: vec2f) -> Ray {
    let direction = normalize(on_circle(u.x));
    return Ray(circle.xy + (2.0 * u.y - 1.0) * circle.z * vec2f(-direction.y, direction.x), direction);
}

// Any shape shines the same along every line that leaves it. So take a line across its circle, and
// look back along that for the edge. Looking from inside the circle finds the edges of its hollows.
fn from_glow(row: u32, piece: u32, u: vec2f, v: vec2f) -> Start {
    let circle = fetch(table, row);
    let line = line_across(circle.xyz, u);
    let inside = chord(circle.xyz, line);
    let has_hollows = circle.w == 0.0 && !IS_GIVEN;
    let is_inner = has_hollows && v.x < 0.5;
    let eye = line.origin + select(inside.y, mix(inside.x, inside.y, v.y), is_inner) * line.direction;

    var gaps: vec2f;  // to the piece, behind and ahead
    for (var side = 0u; side < 2u; side++) {
        let look = Ray(eye, line.direction * select(-1.0, 1.0, side == 1u));
        let reach = select(chord(circle.xyz, look).y, 0.0, side == 1u && !is_inner);
        let gap = march(field_of(piece), probe_for(piece, look, vec2f(0.0, reach)));
        gaps = select(vec2f(gap, NOWHERE), vec2f(gaps.x, gap), side == 1u);
    }
    let edge = edge_near(piece, eye - min(gaps.x, FAR) * line.direction);
    var weight = 2.0 * TAU * circle.z * select(1.0, 2.0, has_hollows);
    // A wide hollow is the likelier to hold the eye.
    weight *= select(1.0, (inside.y - inside.x) / max(gaps.x + gaps.y, 2e-3 * circle.z), is_inner);
    let is_found = gaps.x < NOWHERE && is_inner == (gaps.y < NOWHERE) && dot(edge.normal, line.direction) > 0.0;
    let ray = Ray(edge.point + edge.nudge * edge.normal, line.direction);
    return Start(ray, piece_row(piece, 3u), select(0.0, weight, is_found), piece);
}

fn from_afar(u: vec2f) -> Start {
    let dealer = dealer_at(vec2f(FAR));
    let aimed_at = pick_target(dealer, u.y);
    let line = line_across(aimed_at.circle, vec2f(u.x, aimed_at.spare));
    let density = aim_density(dealer, line, aimed_at.number, true);
    let origin = line.origin - (FAR + dot(line.origin, line.direction)) * line.direction;
    return Start(Ray(origin, line.direction), fetch(table, AMBIENT_ROW), 1.0 / density, NOTHING);
}

// A source's number and its chance, which goes by the square root of its power; and a spare number.
fn pick_source(u: f32) -> vec3f {
    var total = 1e-30;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        total += sqrt(fetch(table, FIRST_SOURCE + n).w);
    }
    var picked = vec3f(0.0);
    var before = 0.0;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        let chance = sqrt(fetch(table, FIRST_SOURCE + n).w) / total;
        picked = select(picked, vec3f(f32(n), chance, (u - before) / chance), u >= before && chance > 0.0);
        before += chance;
    }
    return picked;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= RAYS {
        return;
    }
    let index = status.batches * RAYS + id.x;
    let seed = hash(job.seed);
    let u = sobol(index, seed);
    var picked = pick_source(u.x);
    var across = vec2f(min(picked.z, 0.99999994), u.y);
    // Steps of the golden ratio (2654435769 is 2³² / φ) spread the wavelengths evenly.
    var nanometres = mix(SHORTEST, LONGEST, fract(f32(index * 2654435769u) / 4294967296.0 + random_pair(seed).x));
    if IS_GIVEN {
        let row = fetch(given, id.x);
        picked = vec3f(max(row.x - 1.0, 0.0), row.x, 0.0);
        across = row.yz;
        nanometres = row.w;
    }

    let source = fetch(table, FIRST_SOURCE + u32(picked.x));
    let is_ambient = source.x > GLOW;
    var start = from_beam(u32(source.y), across);
    if HAS_GLOWS && source.x == GLOW {
        start = from_glow(u32(source.y), u32(source.z), across, sobol(index, seed + 2u));
    }
    if is_ambient {
        start = from_afar(across);
    }
    set_wavelength(select(nanometres, start.row.w, start.row.w > 0.0));
    var watts = select(spread_light(start.row), start.row.rgb, start.row.w > 0.0);
    watts = select(watts * start.weight / (picked.y * f32(RAYS)), vec3f(1.0), IS_GIVEN);

    var p = Photon(start.ray, vec3f(1.0), medium_at(start.ray.origin));
    let is_covered = is_opaque(p.medium) || (start.source != NOTHING && p.medium <= start.source);
    var is_alive = picked.y > 0.0 && start.weight > 0.0 && !is_covered;
    var count = 0u;
    for (; is_alive; count++) {
        let m = meet(p);
        let absorption = absorption_in(p.medium);
        var segment = Segment(p.ray.origin, p.ray.direction, watts * p.light, m.distance, absorption, wavelength);
        if is_ambient && count == 0u {
            // Every pixel is given the ambient light. Take away what now fails to go straight on.
            segment.start += min(m.distance, 4.0 * FAR) * p.ray.direction;
            segment.light *= -1.0;
            segment.length = select(ENDLESS, 0.0, m.distance == ENDLESS);
        }
        segments[count * RAYS + id.x] = segment;

        p.light *= exp(-absorption * min(m.distance, FAR));
        let own = hash(seed + 16u * count + 3u);
        p = interact(p, m, sobol(index, own), own + 0x85ebca6bu * index, IS_PLAIN).photon;
        if !IS_PLAIN {
            p.light = survivor(p.light, count, random_pair(own + 0x9e3779b9u * index).x);
        }
        is_alive = m.distance < ENDLESS && count < BOUNCES && largest(p.light) > 0.0;
    }
    // Mark the end, as far as the last batch's ray went.
    for (; count < BOUNCES + 2u && segments[count * RAYS + id.x].length >= 0.0; count++) {
        segments[count * RAYS + id.x].length = -1.0;
    }
    check_loops();
}
