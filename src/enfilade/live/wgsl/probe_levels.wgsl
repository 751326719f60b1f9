// The mip levels of a reflection probe are a Gaussian pyramid on the sphere. Their *blur* is the standard
// deviation, in radians. It grows by the same factor from each level to the next: from under a texel at
// the first, to about the width of Lambert's cosine at the last, whose faces are 4×4.

const WIDEST_BLUR = 0.7;

fn finest_blur(side: f32) -> f32 {
    return 1.1 / side;
}

fn probe_level(blur: f32, side: f32) -> f32 {
    let finest = finest_blur(side);
    return (log2(side) - 2.0) * saturate(log2(max(blur, finest) / finest) / log2(WIDEST_BLUR / finest));
}

fn probe_blur(level: f32, side: f32) -> f32 {
    return finest_blur(side) * pow(WIDEST_BLUR / finest_blur(side), level / (log2(side) - 2.0));
}
