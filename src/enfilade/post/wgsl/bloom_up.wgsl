// The way back up bloom's pyramid: the mean of a level and all the coarser ones. Four bilinear lookups
// enlarge those by the same weights as on the way down, and four more soften the level's own grid. This is
// a template, in which the images' names are filled in.

// #import post/bloom_grid

fn apply(pixel: Pixel) -> vec4f {
    return 0.25 * (
        corner(pixel, vec2f(-1.0, -1.0)) + corner(pixel, vec2f(1.0, -1.0)) +
        corner(pixel, vec2f(-1.0, 1.0)) + corner(pixel, vec2f(1.0, 1.0))
    );
}

fn corner(pixel: Pixel, towards: vec2f) -> vec4f {
    let coarser = sample_COARSER(place_at(pixel, 0.75 * towards));
    if SHARE == 0.0 {
        return coarser;
    }
    return mix(coarser, sample_OWN(place_at(pixel, 0.5 * towards)), SHARE);
}
