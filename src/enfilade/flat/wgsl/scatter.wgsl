// `scatter` is light tracing in the plane: paths start at the sources, and leave light in every pixel
// that they cross. A batch of paths takes four passes. emit.wgsl starts them; this one follows each
// from surface to surface for a range of bounces, and records its segments; splat.wgsl draws those;
// and resolve.wgsl adds the batch to the picture.
// #import flat/paths
// #import flat/segments
// #import flat/perturbation

const FAINTEST = 1e-6;  // the throughput at which a long path that plays no roulette ends

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= bounce_range.rays {
        return;
    }
    var path = paths[id.x];
    set_wavelength(path.wavelength);
    for (path.segments = 0u; path.source != NONE && path.segments < bounce_range.bounces; path.segments++) {
        let bounce = bounce_range.first + path.segments;

        // Find the next surface.
        let surface = next_surface(path, bounce);
        if are_loops_cut() {
            path.source = NONE;
            break;
        }

        // Record the segment that leads to it, and absorb light on the way.
        segments[path.segments * bounce_range.rays + id.x] = segment_to(surface, path, bounce);
        let is_last = has_escaped(surface, path, bounce) || is_in_crack(surface, path, bounce);
        path.vertex = vertex_at(surface);
        path.lossless = extend_lossless_run(path.lossless, path.state, surface, bounce);
        path.state.throughput *= transmittance(path.state.medium, surface.t);

        // Sample the BSDF for the next direction.
        let u = bounce_sample(sample_index(id.x), hash(job.seed), bounce);
        path.state = leave_surface(path.state, surface, u, IS_DETERMINISTIC).path;

        // Play Russian roulette, and end the path if it has lost, escaped or is trapped.
        if !IS_DETERMINISTIC {
            path.state.throughput = russian_roulette(path.state.throughput, bounce, u.roulette);
        }
        let has_lost = max_component(path.state.throughput) <= select(0.0, FAINTEST, bounce >= TRAPPED_BOUNCES);
        path.source = select(path.source, NONE, is_last || has_lost || is_too_long(path.lossless, bounce));
    }
    paths[id.x] = path;
    if path.source != NONE {
        status.unfinished = bounce_range.first + bounce_range.bounces;
    }
    report_cut_loops();
}

fn is_from_infinity(path: LightPath, bounce: u32) -> bool {
    return HAS_AMBIENT && path.source == AMBIENT && bounce == 0u;
}

fn next_surface(path: LightPath, bounce: u32) -> SurfaceInteraction {
    known_hit = KnownHit(select(NONE, path.first_hit.primitive, bounce == 0u), path.first_hit.t);
    // Only the rays of a beam, and those that are given, can all hit one corner.
    let avoids_corners = IS_GIVEN || (HAS_BEAMS && path.source == BEAM);
    return intersect_perturbed(path.state, select(0.0, -scene_size().far, is_from_infinity(path, bounce)), avoids_corners);
}

fn has_escaped(surface: SurfaceInteraction, path: LightPath, bounce: u32) -> bool {
    return surface.t >= UNBOUNDED || (is_at_horizon(surface) && !is_from_infinity(path, bounce));
}

// Light that a fractal emits into a gap with no room for an epsilon on each side stays there. The
// offset of a bounce would take it through the walls.
fn is_in_crack(surface: SurfaceInteraction, path: LightPath, bounce: u32) -> bool {
    return HAS_FRACTALS && bounce == 0u && path.first_hit.t < 2.0 * surface.at.epsilon;
}

// A vertex is put an epsilon into the primitive that owns the surface, so that a detector which lies
// on a face is just outside it for every path alike.
fn vertex_at(surface: SurfaceInteraction) -> vec2f {
    let is_owner_behind = surface.primitive != NONE && surface.primitive != surface.next_medium;
    return surface.at.point + select(-surface.at.epsilon, surface.at.epsilon, is_owner_behind) * surface.at.normal;
}

fn segment_to(surface: SurfaceInteraction, path: LightPath, bounce: u32) -> Segment {
    let escapes = has_escaped(surface, path, bounce);
    let power = path.power * f32(RAYS / bounce_range.rays) * path.state.throughput;
    let absorption = absorption_in(path.state.medium);
    let t = select(surface.t, UNBOUNDED, escapes);
    var segment = Segment(path.vertex, path.state.ray.direction, power, t, absorption, wavelength);
    if IS_GIVEN {
        segment.medium = vec3f(ior_of(path.state.medium), select(f32(surface.hit.primitive), -1.0, surface.hit.primitive == NONE), 0.0);
    }
    if is_from_infinity(path, bounce) {
        // Pixels are given the ambient light (see ambient.wgsl), so record the shadow behind the surface.
        segment.start = select(vertex_at(surface), path.vertex, escapes);
        segment.power = -power;
        segment.length = select(UNBOUNDED, 0.0, escapes);
    }
    return segment;
}
