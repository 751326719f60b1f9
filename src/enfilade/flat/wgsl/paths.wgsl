// The light paths of one batch of `scatter`, and the sources that they leave. Paths are kept in a buffer
// and traced for a range of bounces at a time, so that neither a dispatch nor the list of segments need
// be as long as the longest of them.

struct LightPath {
    state: PathState,
    lossless: LosslessRun,
    first_hit: KnownHit,
    power: vec3f,  // in watts, at its source
    wavelength: f32,
    vertex: vec2f,  // where its next segment begins
    source: u32,    // the kind that it left; NONE once it has ended
    segments: u32,  // in this range of bounces
}

@group(0) @binding(10) var<storage, read_write> paths: array<LightPath>;
@group(0) @binding(8) var given: texture_2d<u32>;  // rows from the host for each thread

// A path's place in the whole sequence of samples.
fn sample_index(path: u32) -> u32 {
    return status.batches * RAYS + path;
}

const BEAM = 0u;
const EMITTER = 1u;
const AMBIENT = 2u;
const OF_NO_SOURCE = 3u;  // a ray whose origin and direction the host has given

struct Source {
    kind: u32,
    row: u32,        // of the table, where a beam or an emitter is described
    primitive: u32,  // of an emitter
    power: f32,      // roughly
}

fn source_at(index: u32) -> Source {
    let row = fetch(table, FIRST_SOURCE + index);
    return Source(u32(row.x), u32(row.y), u32(row.z), row.w);
}
