// The pieces of a scene, and where a ray meets them. The generated `search`, `medium_at` and
// `survey` call `nearer`, `holder` and `surveyed` for each run of pieces that share a formula.
// A field is marched as in 3D, with z = 0.

@group(0) @binding(4) var table: texture_2d<u32>;
@group(0) @binding(5) var cells: texture_2d<u32>;

struct Ray {
    origin: vec2f,
    direction: vec2f,
}

// A piece has six rows, which `_rows` in layout.py writes:
//   0: heading and position                 3: emission
//   1: scale, field, is opaque, horizon     4: refractivity, ior, Cauchy's B, roughness
//   2: colour and reflectivity              5: absorption
fn piece_row(piece: u32, row: u32) -> vec4f {
    return fetch(table, 6u * piece + row);
}

fn is_opaque(piece: u32) -> bool {
    return piece != NOTHING && (!HAS_MEDIA || piece_row(piece, 1u).z > 0.0);
}

fn turned(v: vec2f, by: vec2f) -> vec2f {
    return by.x * v + by.y * vec2f(-v.y, v.x);
}

fn field_of(piece: u32) -> Field {
    return load_field(u32(piece_row(piece, 1u).y));
}

// Distances along the ray stay the same.
fn in_own_space(piece: u32, ray: Ray) -> Ray {
    let place = piece_row(piece, 0u);
    let back = vec2f(place.x, -place.y) / piece_row(piece, 1u).x;
    return Ray(turned(ray.origin - place.zw, back), turned(ray.direction, back));
}

// Where a ray is inside a circle. If it misses, that ends before it begins.
fn chord(circle: vec3f, ray: Ray) -> vec2f {
    let middle = dot(circle.xy - ray.origin, ray.direction);
    let gap = ray.origin + middle * ray.direction - circle.xy;
    let half2 = circle.z * circle.z - dot(gap, gap);
    return select(vec2f(1.0, -1.0), middle + vec2f(-1.0, 1.0) * sqrt(max(half2, 0.0)), half2 > 0.0);
}

fn probe_for(piece: u32, ray: Ray, span: vec2f) -> Probe {
    let own = in_own_space(piece, ray);
    return Probe(vec3f(own.origin, 0.0), vec3f(own.direction, 0.0), span, vec2f(0.0));
}

struct Found {
    distance: f32,
    piece: u32,
}

// The pieces of a run, 32 at most, whose circles meet a stretch of a ray: a bit for each.
fn candidates(run: vec2u, ray: Ray, span: vec2f) -> u32 {
    var bits = 0u;
    for (var n = 0u; n < run.y; n++) {
        let inside = chord(fetch(table, FIRST_CIRCLE + run.x + n).xyz, ray);
        bits |= u32(max(inside.x, span.x) <= min(inside.y, span.y)) << n;
    }
    return bits;
}

// The circle of the lowest of those. With none, any will do.
fn lowest(run: vec2u, bits: u32) -> vec4f {
    return fetch(table, FIRST_CIRCLE + run.x + min(firstTrailingBit(bits), run.y - 1u));
}

fn nearer(family: u32, run: vec2u, ray: Ray, first: f32, so_far: Found) -> Found {
    var best = so_far;
    var bits = candidates(run, ray, vec2f(first, best.distance));
    loop {
        let circle = lowest(run, bits);
        let inside = chord(circle.xyz, ray);
        let piece = u32(circle.w);
        let span = vec2f(max(inside.x, first), min(inside.y, best.distance));
        let distance = march_as(family, field_of(piece), probe_for(piece, ray, span));
        best = Found(min(distance, best.distance), select(best.piece, piece, distance <= best.distance));
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
    return best;
}

fn distance_to(family: u32, piece: u32, point: vec2f) -> f32 {
    let field = field_of(piece);
    let own = vec3f(in_own_space(piece, Ray(point, vec2f(0.0))).origin, 0.0);
    return field_distance(family, field.row, own) * field.caution * piece_row(piece, 1u).x;
}

// The first piece that a point is in.
fn holder(family: u32, run: vec2u, point: vec2f, so_far: u32) -> u32 {
    var medium = so_far;
    var bits = candidates(run, Ray(point, vec2f(1.0, 0.0)), vec2f(0.0));
    loop {
        let piece = u32(lowest(run, bits).w);
        medium = min(medium, select(NOTHING, piece, distance_to(family, piece, point) < 0.0));
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
    return medium;
}

struct Survey {
    nearest: u32,   // the piece whose edge is nearest
    distance: f32,  // to that edge; negative inside it
}

fn surveyed(family: u32, run: vec2u, point: vec2f, so_far: Survey) -> Survey {
    var best = so_far;
    for (var n = 0u; n < run.y; n++) {
        let piece = u32(fetch(table, FIRST_CIRCLE + run.x + n).w);
        let distance = distance_to(family, piece, point);
        if abs(distance) < abs(best.distance) {
            best = Survey(piece, distance);
        }
    }
    return best;
}

// The scene distance buffer holds how far each cell's centre is from any edge. So a ray can stride
// through open space without working out a field, and marches only where something is near.
fn clearance(point: vec2f) -> f32 {
    let size = 2.0 * job.half / f32(BUFFER_SIDE);
    let cell = clamp(floor((point + job.half) / size), vec2f(0.0), vec2f(f32(BUFFER_SIDE - 1u)));
    let stored = fetch(cells, u32(cell.y) * BUFFER_SIDE + u32(cell.x)).x;
    return stored - distance(point, (cell + 0.5) * size - job.half);
}

fn first_edge(ray: Ray) -> Found {
    if !IS_BUFFERED {
        return search(ray, vec2f(0.0, ENDLESS));
    }
    let cell = 2.0 * max(job.half.x, job.half.y) / f32(BUFFER_SIDE);
    var found: Found;
    var t = 0.0;
    for (var round = 0u; ; round++) {
        for (var step = 0u; step < 64u; step++) {
            let free = clearance(ray.origin + t * ray.direction);
            t += max(free - 0.1 * cell, 0.0);
            if free < cell {
                break;
            }
        }
        let is_last = round == 24u || any(abs(ray.origin + t * ray.direction) > job.half);
        let end = select(t + 12.0 * cell, ENDLESS, is_last);
        found = search(ray, vec2f(t, end));
        if found.piece != NOTHING || is_last {
            break;
        }
        t = end - 0.1 * cell;
    }
    return found;
}

struct Edge {
    point: vec2f,
    normal: vec2f,  // out of the piece
    nudge: f32,     // a step that is sure to get off it
}

fn edge_near(piece: u32, point: vec2f) -> Edge {
    let place = piece_row(piece, 0u);
    let scale = piece_row(piece, 1u).x;
    let field = field_of(piece);
    let own = in_own_space(piece, Ray(point, vec2f(0.0))).origin;
    let found = settle(field, vec3f(own, 0.0), 1e-3 * field.size);
    let there = place.zw + scale * turned(found.point.xy, place.xy);
    let nudge = 4.0 * tolerance(field, 0.0) * scale + 2e-6 * (abs(there.x) + abs(there.y));
    return Edge(there, turned(unit(vec3f(found.normal.xy, 0.0)).xy, place.xy), nudge);
}
