// `scatter`, first pass: rays leave the sources.

@group(0) @binding(8) var given: texture_2d<u32>;  // each ray's source, two numbers and wavelength

struct Start {
    ray: Ray,
    vertex: vec2f,  // just behind the source, so that a detector which lies on it counts its light
    medium: u32,
    row: vec4f,     // the source's light
    weight: f32,    // by which to multiply that, for watts
}

fn from_beam(row: u32, u: vec2f) -> Start {
    let place = fetch(table, row);
    let shape = fetch(table, row + 1u);
    let axis = place.zw;
    // Given rays are evenly spaced in both at once, as a fan would be drawn.
    let angle = (select(u.y, u.x, IS_GIVEN) - 0.5) * shape.y;
    let direction = select(normalize(turned(axis, vec2f(cos(angle), sin(angle)))), axis, angle == 0.0);
    let point = place.xy + (u.x - 0.5) * shape.x * left_of(axis);
    let behind = 2.0 * ROUNDING * (abs(place.x) + abs(place.y) + shape.x) + 1e-14 * VIEW_SIZE;
    let origin = off_any_edge(point, axis);
    return Start(Ray(origin, direction), point - behind * axis, medium_at(origin), fetch(table, row + 2u), 1.0);
}

// One of the lines that cross a circle, which have 2π of directions. It starts at its middle.
fn line_across(circle: vec3f, u: vec2f) -> Ray {
    let direction = normalize(on_circle(u.x));
    return Ray(circle.xy + sample_across(circle, circle.z, u.y) * left_of(direction), direction);
}

// Any shape shines the same along every line that leaves it. So take a line across its circle, and
// look back along that for the edge. Looking from inside the circle finds the edges of its hollows.
fn from_glow(row: u32, piece: u32, u: vec2f, v: vec2f) -> Start {
    let about = fetch(table, row);
    let circle = about.xyz;
    let line = line_across(circle, u);
    let half = max(chord(circle, line).y, 0.0);
    let has_hollows = about.w == 0.0 && !IS_GIVEN;
    let is_inner = has_hollows && v.x < 0.5;
    let eye = select(half, sample_across(circle, half, v.y), is_inner);

    var behind: Crossing;
    var ahead: Crossing;
    for (var n = 0u; n < 2u; n++) {
        let sense = select(-1.0, 1.0, n == 1u);
        behind = ahead;
        ahead = crossing(shape_of(piece).field.family, piece, Ray(line.origin, sense * line.direction), vec2f(sense * eye, half));
    }
    var weight = TAU * width_across(circle, distance(line.origin, circle.xy)) * select(1.0, 2.0, has_hollows);
    // A wide hollow is the likelier to hold the eye.
    let hollow = squeezed(circle, min(behind.distance, half)) + squeezed(circle, min(ahead.distance, half));
    weight *= select(1.0, 1.0 / max(0.5 * hollow / max(squeezed(circle, half), 1e-30), 1e-3), is_inner);

    // It shines where the edge is its own, and not hidden within another piece.
    let edge = edge_near(piece, behind.own);
    var media = vec2u(NOTHING);  // inside and outside
    for (var n = 0u; n < 2u; n++) {
        media = vec2u(media.y, medium_beside(edge.point, select(-edge.normal, edge.normal, n == 1u), edge.nudge));
    }
    let is_own = foremost(media.x, piece) == piece && media.y != piece && foremost(media.y, piece) == piece;
    let is_found = behind.distance < NOWHERE && is_inner == (ahead.distance < NOWHERE) && behind.side > 0.0;
    let is_shining = is_own && is_found && dot(edge.normal, line.direction) > 0.0;
    let step = edge.nudge * edge.normal;
    let ray = Ray(edge.point + step, line.direction);
    return Start(ray, edge.point - step, media.y, piece_row(piece, 3u), select(0.0, weight, is_shining));
}

// Its origin is among the pieces, where float32 is finest, but it begins FAR before that.
fn from_afar(u: vec2f) -> Start {
    let dealer = dealer_at(vec2f(FAR));
    let aimed_at = pick_target(dealer, u.y);
    let line = line_across(aimed_at.circle, vec2f(u.x, aimed_at.spare));
    let density = aim_density(dealer, line, aimed_at.number, true);
    return Start(line, line.origin, NOTHING, fetch(table, AMBIENT_ROW), 1.0 / density);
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
        picked = select(picked, vec3f(f32(n), chance, (u - before) / max(chance, 1e-30)), u >= before && chance > 0.0);
        before += chance;
    }
    return picked;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= RAYS {
        return;
    }
    let index = ray_index(id.x);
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
    let kind = u32(source.x);
    var start: Start;
    if HAS_BEAMS && kind == BEAM {
        start = from_beam(u32(source.y), across);
    }
    if HAS_GLOWS && kind == GLOW {
        start = from_glow(u32(source.y), u32(source.z), across, sobol(index, seed + 2u));
    }
    if kind == AMBIENT {
        start = from_afar(across);
    }
    set_wavelength(select(nanometres, start.row.w, start.row.w > 0.0));
    var watts = select(spread_light(start.row), start.row.rgb, start.row.w > 0.0);
    watts = select(watts * start.weight / max(picked.y * f32(RAYS), 1e-30), vec3f(1.0), IS_GIVEN);

    let is_alive = picked.y > 0.0 && start.weight > 0.0 && !is_opaque(start.medium);
    let photon = Photon(start.ray, vec3f(1.0), start.medium);
    paths[id.x] = Path(photon, journey_from(start.vertex), watts, wavelength, start.vertex, select(NOTHING, kind, is_alive), 0u);
    if id.x == 0u {
        status.unfinished = 0u;
    }
    check_loops();
}
