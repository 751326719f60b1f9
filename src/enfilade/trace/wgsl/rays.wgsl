// The queue of rays that a pass works on, and the job that it is part of.

struct Job {
    eye: vec4f,  // and the radius of the lens
    right: vec4f,  // from the picture's centre to its right edge
    up: vec4f,
    forward: vec4f,  // and the distance that is in focus
    size: vec2u,
    sample_count: u32,
    first_sample: u32,
    bounces: u32,
    seed: u32,
    soft_rays: u32,     // shadow rays from a hit to each lamp that has a size
    area_rays: u32,     // and to all glowing objects together
    rays_per_hit: u32,  // and in all
    orthographic: u32,
    top_root: u32,
    spread: f32,        // a ray's width: per unit of length, or in all for an orthographic camera
    widths_per_pixel: f32,
    two: u32,           // which the compiler must not know
    lamp_count: u32,
    first_space: u32,
    offsets: array<vec4f, 64>,  // where in its pixel each sample is
}

struct Queue {
    count: u32,
    wanted: u32,  // the flag of the instances that these rays can meet
    unused: vec2u,
}

struct Counters {
    onward: atomic<u32>,
    lit: atomic<u32>,
    left: atomic<u32>,
    gave_up: atomic<u32>,
}

@group(0) @binding(3) var<uniform> job: Job;
// The same job, slower to read, for conditions that no ray's own data enters: Mesa's Vulkan driver
// recompiles, and leaks, a shader that branches on uniforms alone.
@group(0) @binding(27) var<storage> stored_job: Job;
@group(0) @binding(4) var<uniform> queue: Queue;
@group(0) @binding(5) var<storage, read_write> counters: Counters;
@group(0) @binding(6) var rays: texture_2d<u32>;
@group(0) @binding(7) var cargo: texture_2d<u32>;
@group(0) @binding(8) var hits: texture_2d<u32>;

// An instance's flags.
const VISIBLE = 1u;
const CASTS_SHADOWS = 2u;
const SEE_THROUGH = 4u;
const OUTLINED = 8u;

const OUTLINE_RAYS = 8u;  // round a point that may be on an outline
const ENDLESS = 1e30;
const NOTHING = 0xffffffffu;

struct Ray {
    origin: vec3f,
    t_max: f32,  // zero for a ray that is not to be traced
    direction: vec3f,
    // At its origin, of the thin cone that the ray stands for. It is negative for a shadow ray that
    // all things stop, and not only those that cast lamps' shadows.
    width: f32,
}

struct Hit {
    distance: f32,
    instance: u32,
    face: u32,
    cost: u32,  // boxes and shapes tested
}

fn load_ray(index: u32) -> Ray {
    let start = fetch(rays, 2u * index);
    let way = fetch(rays, 2u * index + 1u);
    return Ray(start.xyz, start.w, way.xyz, way.w);
}

// How fast this queue's rays widen. A shadow ray keeps the width of the ray that it came from.
fn widening() -> f32 {
    return select(0.0, job.spread, job.orthographic == 0u && queue.wanted == VISIBLE);
}

fn width_at(ray: Ray, distance: f32) -> f32 {
    return abs(ray.width) + widening() * distance;
}

// Once a thread has made 65,535 turns of its loops, Mesa's software driver silently ends each loop
// after one. So finish with a loop of two, and see whether it is allowed both.
fn check_loops() {
    var turns = 0u;
    for (; turns < stored_job.two; turns++) {}
    if turns != 2u {
        atomicStore(&counters.gave_up, 1u);
    }
}

fn load_hit(index: u32) -> Hit {
    let words = fetch_bits(hits, index);
    return Hit(bitcast<f32>(words.x), words.y, words.z, words.w);
}

// A shadow ray's cargo: the light that its slot gains if nothing is in the way.
struct ShadowPayload {
    light: vec3f,
    slot: u32,
}

fn load_shadow_payload(index: u32) -> ShadowPayload {
    let words = fetch_bits(cargo, index);
    return ShadowPayload(bitcast<vec3f>(words.xyz), words.w);
}
