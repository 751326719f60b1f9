// The rays of one batch of `scatter`. They are followed in rounds of some bounces each, so that
// neither a dispatch nor the list of segments need be as long as the longest path.

struct Path {
    photon: Photon,
    journey: Journey,
    watts: vec3f,     // at its source
    wavelength: f32,
    vertex: vec2f,    // where its next segment begins
    source: u32,      // the kind that it came from; NOTHING once it has ended
    count: u32,       // of its segments in this round
}

const BEAM = 0u;
const GLOW = 1u;
const AMBIENT = 2u;

@group(0) @binding(10) var<storage, read_write> paths: array<Path>;

fn ray_index(ray: u32) -> u32 {
    return status.batches * RAYS + ray;
}
