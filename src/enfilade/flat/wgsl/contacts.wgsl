// A beam may start exactly on an edge, or run exactly into a corner. Rounding would then put some
// of its light on one side and some on the other. So it is moved a little, to one side, and does
// what beams near it do. In geometry this is known as perturbation.

const RING = 16u;  // points at which the surroundings of a source are looked at

// A source that lies on an edge is put just outside it: where the medium is the one that counts last.
fn off_any_edge(point: vec2f, axis: vec2f) -> vec2f {
    let radius = 4.0 * survey(point).nudge;
    var outermost = NOTHING;
    var sum = vec2f(0.0);
    var count = 0u;
    for (var n = 0u; n < select(0u, RING, radius > 0.0); n++) {
        // No point lies straight ahead or abeam, where a face is likely to be.
        let angle = on_circle((f32(n) + 0.4) / f32(RING));
        let way = turned(axis, angle);
        let medium = medium_at(point + radius * way);
        if n == 0u || foremost(medium, outermost) != medium {
            outermost = medium;
            sum = vec2f(0.0);
            count = 0u;
        }
        // Between two ways out, the one ahead is preferred, and then the one to the left.
        sum += way * f32(medium == outermost) * (1.5 + dot(angle, vec2f(0.6, 0.3)));
        count += u32(medium == outermost);
    }
    // In a corner it goes farther out, so that hardly any of its rays strike the very vertex.
    return point + select(1.0, 16.0, count < RING / 2u - 1u) * radius * unit(vec3f(sum, 0.0)).xy;
}

// Whether the edge turns here, or a third medium begins, as where two pieces stand side by side.
fn is_at_corner(m: Meeting, medium: u32) -> bool {
    let is_met = m.distance < ENDLESS && corner_size(m.found.piece, m.edge.point) > 0.0;
    var is_corner = m.edge.is_corner;
    for (var n = 0u; n < select(0u, 4u, is_met && HAS_CONTACTS); n++) {
        let along = select(-8.0, 8.0, (n & 1u) == 0u) * m.edge.nudge * left_of(m.edge.normal);
        let way = select(-m.edge.normal, m.edge.normal, n < 2u);
        let found = medium_beside(m.edge.point + along, way, m.edge.nudge);
        is_corner = is_corner || found != select(m.beyond, medium, n < 2u);
    }
    return is_met && is_corner;
}

// Whether a short step stays in a medium. It is looked at most closely where a wall could be: near.
fn stays_in(medium: u32, point: vec2f, step: vec2f) -> bool {
    var stays = true;
    for (var share = 1.0; share > 0.01; share *= 0.5) {
        stays = stays && medium_at(point + share * step) == medium;
    }
    return stays;
}

// Whether a ray touched an edge on its way without crossing it. It may have slipped between two pieces.
fn has_brushed(m: Meeting, ray: Ray) -> bool {
    let touch = min(m.found.touch, FAR);
    return touch < FAR && touch < m.distance - corner_size(m.found.touched, ray.origin + touch * ray.direction);
}

// Like `meet`, but a ray that would strike a corner, or brush an edge, steps aside just before it.
fn meet_beside_corners(p: Photon, first: f32, is_careful: bool) -> Meeting {
    // Each of these, in corner sizes, is tried to the left and then to the right. The first is
    // only for a ray that brushes.
    var shifts = array<f32, 4>(0.1, 2.0, 0.5, 8.0);
    var shift = 0u;
    var chosen: Meeting;
    var moved = p;
    var trouble = vec2f(0.0);  // how far ahead it lies, and its size
    var ahead = 0.0;           // how far the ray has come when it steps aside
    var has_room = true;
    for (var is_first = true; ; is_first = false) {
        var m = meet(moved, first);
        let brushes = is_careful && has_brushed(m, moved.ray);
        let is_clear = !is_careful || (has_room && !brushes && !is_at_corner(m, p.medium));
        m.distance += ahead;
        if is_first || is_clear {
            chosen = m;
        }
        if is_clear || shift == 8u {
            break;
        }
        if is_first {
            trouble.x = select(m.distance, m.found.touch, brushes);
            trouble.y = corner_size(select(m.found.piece, m.found.touched, brushes), p.ray.origin + trouble.x * p.ray.direction);
            shift = select(2u, 0u, brushes);
        }
        let size = shifts[shift / 2u] * trouble.y;
        let step = select(-size, size, shift % 2u == 0u) * left_of(p.ray.direction);
        ahead = max(0.5 * trouble.x, trouble.x - 64.0 * size);
        let point = p.ray.origin + ahead * p.ray.direction;
        has_room = stays_in(p.medium, point, step);
        moved.ray.origin = point + step;
        shift += 1u;
    }
    return chosen;
}
