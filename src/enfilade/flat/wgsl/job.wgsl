// What every 2D kernel is given: the tile of the picture that is being rendered, the buffer in which
// its samples are summed, and a few words of status for the host.

struct Job {
    corner: vec2f,     // the top left of this tile, in the scene
    half_size: vec2f,  // of the whole picture, in metres
    pixel_size: f32,   // in metres
    size: vec2u,       // of this tile, in pixels
    seed: u32,
    first_pixel: u32,
}

struct Status {
    batches: u32,  // of light paths that are finished
    were_loops_cut: u32,
    two: u32,           // 2, which the compiler must not know
    unfinished: u32,    // the end of the last range of bounces that left a path alive
    has_enclosed: u32,  // whether any pixel is ENCLOSED
}

// What is found out about a pixel before any sample is taken.
struct Pixel {
    fill: vec3f,  // what opaque primitives and the overlay show in it
    kind: u32,
}

const EXPOSED = 0u;   // to the ambient light
const ENCLOSED = 1u;  // from all or most of it; see ambient.wgsl
const BURIED = 2u;    // wholly inside opaque primitives

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> sums: array<vec4f>;  // RGB, and the count of samples
@group(0) @binding(3) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> pixels: array<Pixel>;

// A pixel's point in the scene. The offset runs from (0, 0) at its top left to (1, 1).
fn point_in_pixel(pixel: u32, offset: vec2f) -> vec2f {
    let raster = vec2f(vec2u(pixel % job.size.x, pixel / job.size.x)) + offset;
    return job.corner + job.pixel_size * vec2f(raster.x, -raster.y);
}

// Mesa's software driver silently ends every loop once a thread has made 65,535 iterations. After
// that even a loop of two iterations falls short, which gives it away.
fn are_loops_cut() -> bool {
    var iterations = 0u;
    for (; iterations < status.two; iterations++) {}
    return iterations != 2u;
}

fn report_cut_loops() {
    if are_loops_cut() {
        status.were_loops_cut = 1u;
    }
}
