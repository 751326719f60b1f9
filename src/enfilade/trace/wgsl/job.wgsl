// The job: the camera, the samples to take, and the few numbers that differ from space to space.
// The host writes it before the wavefront starts.

struct Job {
    eye: vec3f,
    lens_radius: f32,
    right: vec3f,           // from the picture's centre to its right edge
    spread: f32,            // a ray cone's width: per unit of length, or in all if orthographic
    up: vec3f,              // and to its top edge
    widths_per_pixel: f32,  // how many such cones span a pixel
    forward: vec3f,
    focus_distance: f32,
    media: vec3u,           // that the eye is in
    size: vec2u,
    orthographic: u32,
    bounces: u32,
    seed: u32,
    first_sample: u32,
    sample_count: u32,      // for each pixel
    slot_count: u32,        // pixels times samples
    slot_capacity: u32,     // the most slots that the buffers hold
    soft_rays: u32,         // shadow rays from a hit to each lamp that has a size
    two: u32,               // which the compiler must not know; see `check_loops`

    space: u32,
    top_root: u32,
    lamp_count: u32,
    area_rays: u32,         // shadow rays from a hit to all emitters together
    rays_per_hit: u32,      // and to all lights
    max_rays: u32,          // in a wave, so that their shadow rays fit the queue

    offsets: array<vec4f, 64>,  // where in its pixel each of Whitted's samples is
}

@group(0) @binding(3) var<uniform> job: Job;
// The same job, slower to read, for conditions that no ray's own data enters: Mesa's Vulkan driver
// recompiles, and leaks, a shader that branches on uniforms alone.
@group(0) @binding(27) var<storage> stored_job: Job;
