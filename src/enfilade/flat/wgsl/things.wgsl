// Questions about all the pieces at once: which a ray meets first, which holds a point, and which is
// nearest. The generated `search`, `medium_beside` and `survey` call `nearer`, `holder` and
// `surveyed` for each run of pieces that share a formula.

@group(0) @binding(5) var cells: texture_2d<u32>;

struct Found {
    crossing: Crossing,
    piece: u32,
    touch: f32,  // the least of any piece, crossed or not
    touched: u32,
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
    var bits = candidates(run, ray, vec2f(first, best.crossing.distance));
    if bits == 0u {
        return best;
    }
    loop {
        let circle = lowest(run, bits);
        let inside = chord(circle.xyz, ray);
        let span = vec2f(max(inside.x, first), min(inside.y, best.crossing.distance));
        let met = crossing(family, u32(circle.w), ray, span);
        if met.distance <= best.crossing.distance {
            best.crossing = met;
            best.piece = u32(circle.w);
        }
        if met.touch < best.touch {
            best.touch = met.touch;
            best.touched = u32(circle.w);
        }
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
    return best;
}

// Each piece is asked about a point that lies the nudge, or its own if that is longer, along `way`.
fn holder(family: u32, run: vec2u, point: vec2f, way: vec2f, nudge: f32, so_far: u32) -> u32 {
    var medium = so_far;
    var bits = candidates(run, Ray(point + nudge * way, vec2f(1.0, 0.0)), vec2f(0.0));
    if bits == 0u {
        return medium;
    }
    loop {
        let piece = u32(lowest(run, bits).w);
        if distance_to(family, piece, point + max(nudge, nudge_at(piece, point)) * way) < 0.0 {
            medium = foremost(medium, piece);
        }
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
    return medium;
}

fn medium_at(point: vec2f) -> u32 {
    return medium_beside(point, vec2f(0.0), 0.0);
}

struct Survey {
    nearest: u32,   // the piece whose edge is nearest
    distance: f32,  // to that edge; negative inside it
    nudge: f32,     // the longest of the edges that the point touches; 0 if it touches none
}

fn surveyed(family: u32, run: vec2u, point: vec2f, so_far: Survey) -> Survey {
    var best = so_far;
    for (var n = 0u; n < run.y; n++) {
        let piece = u32(fetch(table, FIRST_CIRCLE + run.x + n).w);
        let distance = distance_to(family, piece, point);
        let nudge = nudge_at(piece, point);
        // A film that has been made thicker still touches what lies on its true face.
        let reach = nudge + piece_row(piece, 6u).z * piece_row(piece, 1u).x;
        best.nudge = max(best.nudge, select(0.0, reach, abs(distance) < reach));
        if abs(distance) < abs(best.distance) {
            best = Survey(piece, distance, best.nudge);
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

// The first edge on a ray that begins `first` metres along it.
fn first_edge(ray: Ray, first: f32) -> Found {
    if !IS_BUFFERED {
        return search(ray, vec2f(first, ENDLESS));
    }
    let cell = 2.0 * max(job.half.x, job.half.y) / f32(BUFFER_SIDE);
    var found: Found;
    var t = first;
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
