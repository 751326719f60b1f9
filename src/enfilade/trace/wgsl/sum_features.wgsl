// The last pass over a tile that is to be denoised: each pixel adds up its samples' features. Light is
// split into direct and indirect, each with the sum of its squared brightness, from which its variance follows.

// #import trace/feature_buffers

// In the order of FEATURES in post/denoiser.py, which says what each holds.
struct FeatureSums {
    direct: vec4f,
    indirect: vec4f,
    shadow: vec4f,
    albedo: vec4f,
    geometry: vec4f,
}

@group(0) @binding(24) var<storage, read_write> feature_sums: array<FeatureSums>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.slot_count / job.sample_count {
        return;
    }
    var sums: FeatureSums;
    for (var sample = 0u; sample < stored_job.sample_count; sample++) {
        let slot = id.x * job.sample_count + sample;
        let total = radiance[slot];
        let seen = radiance[feature_index(slot, SEEN_DIRECTLY)];
        let noted = radiance[feature_index(slot, UP_TO_DIRECT)];
        let up_to_direct = select(total.rgb, noted.rgb, noted.w > 0.0);
        sums.direct += with_square(up_to_direct - seen.rgb);
        sums.indirect += with_square(total.rgb - up_to_direct);

        let caught = seen.w * (1.0 - total.w);
        sums.shadow += vec4f(caught, caught * caught, 1.0, 0.0);

        let albedo = radiance[feature_index(slot, ALBEDO)];
        if albedo.w == RECORDED {
            sums.albedo += albedo;
            sums.geometry += radiance[feature_index(slot, NORMAL_AND_DEPTH)];
        }
    }
    feature_sums[id.x] = sums;
}

fn with_square(light: vec3f) -> vec4f {
    let brightness = dot(light, vec3f(1.0 / 3.0));
    return vec4f(light, brightness * brightness);
}
