// Drawn under the stencil test, this blackens the samples in which a space is seen, and marks them
// with an alpha that own_samples.wgsl can count.

fn apply(pixel: Pixel) -> vec4f {
    return vec4f(0.0, 0.0, 0.0, ERASED_ALPHA);
}
