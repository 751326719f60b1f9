// A level of bloom's pyramid from the one before. Nine bilinear lookups weigh that one's texels by
// 1, 5, 10, 10, 5, 1 each way, which is nearly a Gaussian, and so is round. This is a template, in which
// the image's name is filled in.

// #import post/bloom_grid

fn apply(pixel: Pixel) -> vec4f {
    return (6.0 * row(pixel, -5.0 / 6.0) + 20.0 * row(pixel, 0.0) + 6.0 * row(pixel, 5.0 / 6.0)) / 32.0;
}

fn row(pixel: Pixel, y: f32) -> vec4f {
    let left = sample_FINER(place_at(pixel, vec2f(-5.0 / 6.0, y)));
    let right = sample_FINER(place_at(pixel, vec2f(5.0 / 6.0, y)));
    return (6.0 * (left + right) + 20.0 * sample_FINER(place_at(pixel, vec2f(0.0, y)))) / 32.0;
}
