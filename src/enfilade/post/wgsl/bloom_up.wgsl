// The way back up bloom's pyramid: the mean of a level and all the coarser ones. Four bilinear lookups
// enlarge those by the same weights as on the way down. This is a template, in which the images' names
// are filled in.

// #import post/bloom_grid

fn apply(pixel: Pixel) -> vec4f {
    let along = vec2f(0.75, 0.75);
    let across = vec2f(0.75, -0.75);
    var sum = sample_COARSER(place_at(pixel, along)) + sample_COARSER(place_at(pixel, -along));
    sum += sample_COARSER(place_at(pixel, across)) + sample_COARSER(place_at(pixel, -across));
    if SHARE == 0.0 {
        return sum / 4.0;
    }
    return mix(sum / 4.0, sample_OWN(place_at(pixel, vec2f(0.0))), SHARE);
}
