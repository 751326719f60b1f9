// Anti-aliasing after the fact, a short form of Timothy Lottes's FXAA (2009), for where multisampling
// is too slow. It finds edges in the displayed picture's luma, which is in alpha, and blurs along
// them. It uses derivatives and a sampler, and so can only be drawn.

@group(0) @binding(1) var bilinear: sampler;

const EDGE_THRESHOLD = 0.07;  // the least difference in luma that is an edge

fn sample_color(position: vec2f) -> vec3f {
    return textureSampleLevel(color_image, bilinear, position / vec2f(color_size()), 0.0).rgb;
}

fn apply(pixel: Pixel) -> vec4f {
    // Take differences in luma to the four neighbours. Two are in this pixel's 2×2 quad, and come
    // free as derivatives.
    let here = load_color(pixel.index);
    let outwards = 2 * (pixel.index & vec2i(1)) - 1;
    let beside = load_color(pixel.index + vec2i(outwards.x, 0)).a;
    let beyond = load_color(pixel.index + vec2i(0, outwards.y)).a;
    let outer = (vec2f(beside, beyond) - here.a) * vec2f(outwards);
    let inner = vec2f(dpdxFine(here.a), dpdyFine(here.a));
    let contrast = max(abs(outer), abs(inner));

    // At an edge, blend in a sample from either side, at right angles to the gradient.
    var color = here.rgb;
    if max(contrast.x, contrast.y) > EDGE_THRESHOLD {
        let gradient = outer + inner;
        let steepest = max(max(abs(gradient.x), abs(gradient.y)), 0.02);
        let along = 1.3 * vec2f(gradient.y, -gradient.x) / steepest;
        let center = vec2f(pixel.index) + 0.5;
        color = 0.4 * color + 0.3 * (sample_color(center + along) + sample_color(center - along));
    }
    return vec4f(color, 1.0);
}
