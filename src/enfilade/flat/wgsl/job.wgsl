// The picture that is being made, and where its light is summed.

struct Job {
    corner: vec2f,  // the top left of this tile, in the scene
    half: vec2f,    // of the whole picture
    pixel: f32,     // its side, in metres
    size: vec2u,
    seed: u32,
    first_pixel: u32,
}

struct Status {
    batches: u32,     // of rays that have been scattered
    gave_up: u32,
    two: u32,         // which the compiler must not know
    unfinished: u32,  // the last bounce after which a round left a ray on its way
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> sums: array<vec4f>;  // and the count of samples
@group(0) @binding(3) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> fills: array<vec4f>;  // see start.wgsl

const NOTHING = 0xffffffffu;
const ENDLESS = 1e30;

// A point of a pixel, from (0, 0) at its top left to (1, 1).
fn in_pixel(index: u32, offset: vec2f) -> vec2f {
    let place = vec2f(vec2u(index % job.size.x, index / job.size.x)) + offset;
    return job.corner + job.pixel * vec2f(place.x, -place.y);
}

fn pixel_seed(index: u32) -> u32 {
    return hash(job.first_pixel + index % job.size.x + 16384u * (index / job.size.x) + hash(job.seed));
}

// To make seeds differ, callers add multiples of large odd numbers such as 0x9e3779b9, 2³² / φ.
fn random_pair(seed: u32) -> vec2f {
    return vec2f(vec2u(hash(seed), hash(~seed)) >> vec2u(8u)) / 16777216.0;
}

// Tells whether the driver has begun to cut loops short; see its twin in trace/wgsl/rays.wgsl.
fn are_loops_cut() -> bool {
    var turns = 0u;
    for (; turns < status.two; turns++) {}
    return turns != 2u;
}

fn check_loops() {
    if are_loops_cut() {
        status.gave_up = 1u;
    }
}
