// The first pass: one ray from the camera for each sample of each listed pixel.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= queue.count {
        return;
    }
    let pixel = pixel_of(slot);
    let row = pixel / job.size.x;
    let index = sample_index(slot);
    var offset = job.offsets[(index - job.first_sample) & 63u].xy;
    if IS_PATH {
        offset = sobol(index, pixel_seed(slot) - 2u);
    }

    // From −1 to 1 across the picture, with y upwards.
    let place = vec2f(vec2u(pixel - row * job.size.x, row)) + offset;
    let across = (2.0 * place / vec2f(job.size) - 1.0) * vec2f(1.0, -1.0);
    let aside = across.x * job.right.xyz + across.y * job.up.xyz;

    var ray = Ray(job.eye.xyz, ENDLESS, job.forward.xyz + aside, 0.0);
    if stored_job.orthographic != 0u {
        ray = Ray(job.eye.xyz + aside, ENDLESS, job.forward.xyz, job.spread);
    }
    if HAS_LENS {
        // A thin lens: rays from all over it meet in the plane of focus.
        let on_lens = job.eye.w * sample_disk(sobol(index, pixel_seed(slot) - 4u));
        let shift = on_lens.x * normalize(job.right.xyz) + on_lens.y * normalize(job.up.xyz);
        ray.origin += shift;
        ray.direction -= shift / job.forward.w;
    }
    ray.direction = normalize(ray.direction);
    rays_out[slot] = ray;
    let own = select(vec2u(pixel, index), vec2u(0u), IS_PATH);
    cargo_out[slot] = Path(vec3f(1.0), slot, job.first_space << 16u, 0u, own);
    radiance[slot] = vec4f(0.0);
}
