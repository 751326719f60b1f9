// Ray generation, the first pass: each slot gets a camera ray through one sample of one pixel.
// The camera is a pinhole, a thin lens or orthographic.

// #import shading/random
// #import trace/pixels
// #import trace/parking
// #import trace/feature_buffers

// Taken from the pixel's seed, for sequences that no bounce uses.
const FOR_PIXEL = 2u;
const FOR_LENS = 4u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.slot_count {
        return;
    }
    var path: Path;
    path.slot = id.x;
    path.ray = camera_ray(id.x);
    path.throughput = vec3f(1.0);
    path.media = job.media;
    path.space = job.space;
    path.exit_portal = NO_PORTAL;
    path.bounce_distance = 1.0;  // there is no bounce yet; see inspect.wgsl
    store_path(path, 0u);
    park(path, 0u);
    lists[parking_index(id.x, PORTAL_SHADOW_LEVEL)] = NOT_PARKED;
    radiance[id.x] = vec4f(0.0);
    if HAS_FEATURES {
        clear_features(id.x);
    }
}

fn camera_ray(slot: u32) -> Ray {
    // Choose a point of the pixel: at random, or on the host's grid.
    let sample = sample_index(slot);
    var offset = job.offsets[(sample - job.first_sample) & 63u].xy;
    if IS_PATH {
        offset = sobol(sample, pixel_seed(slot) - FOR_PIXEL);
    }

    // Find it on the image plane, which runs from −1 to 1 with y upwards.
    let pixel = pixel_of(slot);
    let on_film = vec2f(vec2u(pixel % job.size.x, pixel / job.size.x)) + offset;
    let screen = (2.0 * on_film / vec2f(job.size) - 1.0) * vec2f(1.0, -1.0);
    let from_center = screen.x * job.right + screen.y * job.up;

    // Rays spread out from the eye, or else are parallel.
    var ray = Ray(job.eye, ENDLESS, job.forward + from_center, 0.0);
    if stored_job.orthographic != 0u {
        ray = Ray(job.eye + from_center, ENDLESS, job.forward, job.spread);
    }

    // For depth of field they start all over the lens, and meet in the plane of focus.
    if HAS_LENS {
        let on_lens = job.lens_radius * sample_disk(sobol(sample, pixel_seed(slot) - FOR_LENS));
        let shift = on_lens.x * normalize(job.right) + on_lens.y * normalize(job.up);
        ray.origin += shift;
        ray.direction -= shift / job.focus_distance;
    }
    ray.direction = normalize(ray.direction);
    return ray;
}
