// The mean of only those samples of a pixel in which one space is seen. On a portal's edge the rest
// show another space, and must not enter this one's effect. Not every driver can read single samples,
// so the picture is resolved twice: "color" is all of it, and "others" is after erase_samples.wgsl.

fn apply(pixel: Pixel) -> vec4f {
    let whole = load_color(pixel.index);
    let others = load_others(pixel.index);
    let coverage = round(SAMPLES * others.a / ERASED_ALPHA) / SAMPLES;
    let own = max(whole.rgb - others.rgb, vec3f(0.0)) / max(coverage, 1.0 / SAMPLES);
    return vec4f(select(whole.rgb, own, coverage > 0.0), whole.a);
}
