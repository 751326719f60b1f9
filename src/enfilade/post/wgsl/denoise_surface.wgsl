// The denoiser's first two passes turn sums of features into means. One gives the normal and the depth.
// The other gives the albedo, with the slope of the depth: how much that changes from pixel to pixel.

// Light is divided by the albedo, so none may be black.
const LEAST_ALBEDO = 0.02;

fn apply(pixel: Pixel) -> vec4f {
    if !IS_ALBEDO {
        return mean_geometry(pixel.index);
    }
    let sums = load_albedo(pixel.index);
    let slope = depth_slope(pixel.index, vec2i(1, 0)) + depth_slope(pixel.index, vec2i(0, 1));
    return vec4f(max(sums.rgb, vec3f(0.0)) / max(sums.w, 1.0) + LEAST_ALBEDO, slope);
}

fn mean_geometry(index: vec2i) -> vec4f {
    return load_geometry(index) / max(load_albedo(index).w, 1.0);
}

// The smaller of the steps to either side, since the larger may be a silhouette.
fn depth_slope(index: vec2i, step: vec2i) -> f32 {
    let depth = mean_geometry(index).w;
    return min(abs(mean_geometry(index + step).w - depth), abs(mean_geometry(index - step).w - depth));
}
