// In a page, the last pass over a tile: each pixel adds its samples to an image that stays on the device.
// Python reads the samples back instead, and does this in `accumulate` in path.py.

// #import trace/job
// #import trace/pixels

@group(0) @binding(8) var<storage> samples: array<vec4f>;
@group(0) @binding(9) var<storage, read_write> image: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.slot_count / job.sample_count {
        return;
    }
    let pixel = pixel_of(id.x * job.sample_count);
    let earlier = select(image[pixel], vec4f(0.0), job.first_sample == 0u);
    if IS_FEATURE {
        image[pixel] = earlier + finite(samples[FEATURE_SUMS * id.x + FEATURE]);
        return;
    }
    // The running mean.
    var sum = earlier.rgb * f32(job.first_sample);
    for (var sample = 0u; sample < job.sample_count; sample++) {
        sum += min(SCALE * finite(samples[id.x * job.sample_count + sample]).rgb, vec3f(CEILING));
    }
    image[pixel] = vec4f(sum / f32(job.first_sample + job.sample_count), 1.0);
}

// One sample that overflowed must not spoil its pixel. A NaN is told by its bits, since a compiler may
// assume that there are none.
fn finite(sample: vec4f) -> vec4f {
    let exponents = bitcast<vec4u>(sample) & vec4u(0x7f800000u);
    return select(sample, vec4f(0.0), exponents == vec4u(0x7f800000u));
}
