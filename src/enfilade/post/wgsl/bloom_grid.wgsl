// Places in a level of bloom's pyramid, which run from 0 to 1 each way. The picture lies in its top left
// corner, and is mirrored beyond its edges, so that light which spreads out of it comes back in.

fn texel_center(pixel: Pixel) -> vec2f {
    return (vec2f(pixel.index) + 0.5) / SIDE;
}

fn picture_extent(pixel: Pixel) -> vec2f {
    return pixel.size / max(pixel.size.x, pixel.size.y);
}

// The place inside the picture that is shown so many texels from this one's centre.
fn place_at(pixel: Pixel, texels: vec2f) -> vec2f {
    let period = 2.0 * picture_extent(pixel);
    let phase = fract((texel_center(pixel) + texels / SIDE) / period);
    return period * min(phase, 1.0 - phase);
}
