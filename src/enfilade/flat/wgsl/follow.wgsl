// `scatter`, second pass: rays go from edge to edge for one round, and their segments are written down.

const FAINTEST = 1e-6;  // the share of its power at which a long path that takes no chances ends

// Where a path turns. That is put a nudge into the piece that owns the edge, so a detector which
// lies on a face is just outside it for every ray alike.
fn vertex_of(m: Meeting) -> vec2f {
    let is_owner_behind = m.surface != NOTHING && m.surface != m.beyond;
    return m.edge.point + select(-m.edge.nudge, m.edge.nudge, is_owner_behind) * m.edge.normal;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= this_round.rays {
        return;
    }
    var path = paths[id.x];
    path.count = 0u;
    set_wavelength(path.wavelength);
    let index = ray_index(id.x);
    let watts = path.watts * f32(RAYS / this_round.rays);
    while path.source != NOTHING && path.count < this_round.bounces {
        let bounce = this_round.first + path.count;
        var p = path.photon;

        // Find the next edge. Only the rays of a beam, and those that are given, can all hit one corner.
        let is_from_afar = path.source == AMBIENT && bounce == 0u;
        let is_careful = IS_GIVEN || (HAS_BEAMS && path.source == BEAM);
        let m = meet_beside_corners(p, select(0.0, -FAR, is_from_afar), is_careful);
        let has_escaped = m.distance >= ENDLESS || (is_at_horizon(m) && !is_from_afar);
        if are_loops_cut() {
            path.source = NOTHING;
            break;
        }

        // Write down the way there.
        let absorption = absorption_in(p.medium);
        var segment = Segment(path.vertex, p.ray.direction, watts * p.light, m.distance, absorption, wavelength);
        segment.length = select(m.distance, ENDLESS, has_escaped);
        path.vertex = vertex_of(m);
        if is_from_afar {
            // Every pixel is given the ambient light. Take away what now fails to go straight on.
            segment.start = path.vertex;
            segment.light *= -1.0;
            segment.length = select(ENDLESS, 0.0, has_escaped);
        }
        segments[path.count * this_round.rays + id.x] = segment;
        path.count += 1u;

        // Reflect, refract or scatter.
        path.journey = journey_to(m, path.journey, p, bounce);
        p.light *= transmittance(p.medium, m.distance);
        let own = hash(hash(job.seed) + 16u * bounce + 3u);
        p = interact(p, m, sobol(index, own), own + 0x85ebca6bu * index, IS_PLAIN).photon;
        if !IS_PLAIN {
            p.light = survivor(p.light, bounce, random_pair(own + 0x9e3779b9u * index).x);
        }
        path.photon = p;
        if has_escaped || is_spent(path.journey, bounce) || largest(p.light) <= select(0.0, FAINTEST, bounce >= TRAPPED_BOUNCES) {
            path.source = NOTHING;
        }
    }
    paths[id.x] = path;
    if path.source != NOTHING {
        status.unfinished = this_round.first + this_round.bounces;
    }
    check_loops();
}
