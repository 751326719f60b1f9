// When a path ends: by Russian roulette as its throughput falls, at the limit on bounces, or because
// it is trapped. Light in a fibre may bounce thousands of times, and must be followed to its end.
// Light between perfect mirrors has no end. They are told apart by how far the light has gone without
// any loss, and the size of the box that it has stayed in meanwhile.

const TRAPPED_BOUNCES = 200u;
const TRAPPED_LAPS = 64.0;  // diagonals of that box

// The throughput of a survivor, or zero. A long path costs more, and is given up sooner.
fn russian_roulette(throughput: vec3f, bounce: u32, u: f32) -> vec3f {
    let importance = select(3.0 * sqrt(max_component(throughput)), max_component(throughput), bounce > TRAPPED_BOUNCES);
    let survival = select(1.0, min(importance, 1.0), bounce > 2u);
    return select(vec3f(0.0), throughput / max(survival, 1e-30), u < survival);
}

// The bounding box and the length of a path since it last lost any light.
struct LosslessRun {
    low: vec2f,
    high: vec2f,
    length: f32,
}

fn lossless_run_from(point: vec2f) -> LosslessRun {
    return LosslessRun(point, point, 0.0);
}

fn extend_lossless_run(so_far: LosslessRun, path: PathState, surface: SurfaceInteraction, bounce: u32) -> LosslessRun {
    let tint = select(at_wavelength(material_of(surface.primitive).color), vec3f(1.0), surface.primitive == NONE);
    let kept = path.throughput * tint * transmittance(path.medium, surface.t);
    let point = surface.at.point;
    var run = LosslessRun(min(so_far.low, point), max(so_far.high, point), so_far.length + surface.t);
    if bounce == 0u || max_component(kept) < 0.99999 * max_component(path.throughput) {
        run = lossless_run_from(point);
    }
    return run;
}

fn is_too_long(run: LosslessRun, bounce: u32) -> bool {
    let is_trapped = bounce >= TRAPPED_BOUNCES && run.length > TRAPPED_LAPS * distance(run.low, run.high);
    return bounce >= BOUNCES || (ENDS_WHEN_TRAPPED && is_trapped);
}
