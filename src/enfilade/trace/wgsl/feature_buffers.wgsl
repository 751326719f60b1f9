// Feature buffers: what a camera ray saw, apart from its light. They have almost no noise, so they tell
// the denoiser where the picture has true edges. Each is a row of `radiance`, after all the slots' light.
// path_features.wgsl fills them, and sum_features.wgsl adds them up over each pixel.

// #import trace/paths

// The light that came straight to the eye, which has no noise. Its `w` is 1 once a shadow catcher is met.
const SEEN_DIRECTLY = 1u;
// That and the direct lighting, with a `w` of 1. Until indirect light can follow, it is all zero.
const UP_TO_DIRECT = 2u;
// Its `w` is one of the three states below. While that is AWAITED, it is the tint of the mirrors so far.
const ALBEDO = 3u;
// While they are awaited, its `w` is the distance so far; then it is the logarithm of that.
const NORMAL_AND_DEPTH = 4u;

const AWAITED = 0.0;
const RECORDED = 1.0;
const LEFT_OUT = -1.0;

fn feature_index(slot: u32, feature: u32) -> u32 {
    return feature * job.slot_capacity + slot;
}

fn clear_features(slot: u32) {
    radiance[feature_index(slot, SEEN_DIRECTLY)] = vec4f(0.0);
    radiance[feature_index(slot, UP_TO_DIRECT)] = vec4f(0.0);
    radiance[feature_index(slot, ALBEDO)] = vec4f(1.0, 1.0, 1.0, AWAITED);
    radiance[feature_index(slot, NORMAL_AND_DEPTH)] = vec4f(0.0);
}
