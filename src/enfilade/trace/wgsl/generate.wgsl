// The first pass: one ray from the camera for each sample of each listed pixel.

@group(0) @binding(12) var pixels: texture_2d<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= queue.count {
        return;
    }
    // A pixel's samples are neighbours in the queue, so that neighbouring rays go the same way.
    let listed = slot / job.sample_count;
    let sample = slot - listed * job.sample_count;
    let pixel = fetch_bits(pixels, listed >> 2u)[listed & 3u];
    let row = pixel / job.size.x;

    // From −1 to 1 across the picture, with y upwards.
    let place = vec2f(vec2u(pixel - row * job.size.x, row)) + job.offsets[sample].xy;
    let across = (2.0 * place / vec2f(job.size) - 1.0) * vec2f(1.0, -1.0);
    let aside = across.x * job.right.xyz + across.y * job.up.xyz;

    var ray = Ray(job.eye.xyz, ENDLESS, normalize(job.forward.xyz + aside), 0.0);
    if stored_job.orthographic != 0u {
        ray = Ray(job.eye.xyz + aside, ENDLESS, job.forward.xyz, job.spread);
    }
    rays_out[slot] = ray;
    cargo_out[slot] = Path(vec3f(1.0), slot, job.first_space << 16u, pixel, job.first_sample + sample, 0u);
    radiance[slot] = vec4f(0.0);
}
