// Multisampling is slow without a GPU. This blurs a finished picture along its edges instead, after
// Timothy Lottes's FXAA (2009). Alpha holds each pixel's brightness.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

const FAINTEST_EDGE = 0.07;

fn texel(pixel: vec2i) -> vec4f {
    return textureLoad(picture, clamp(pixel, vec2i(0), vec2i(textureDimensions(picture)) - 1), 0);
}

fn between(pixel: vec2f) -> vec3f {
    let uv = pixel / vec2f(textureDimensions(picture));
    return textureSampleLevel(picture, smooth_sampler, uv, 0.0).rgb;
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2i(screen.pixel.xy);
    let here = texel(pixel);
    // Two neighbours are in this pixel's 2×2 block, and come free as derivatives.
    let away = 2 * (pixel & vec2i(1)) - 1;
    let beyond = vec2f(texel(pixel + vec2i(away.x, 0)).a, texel(pixel + vec2i(0, away.y)).a);
    let outer = (beyond - here.a) * vec2f(away);
    let inner = vec2f(dpdxFine(here.a), dpdyFine(here.a));
    let contrast = max(abs(outer), abs(inner));

    var color = here.rgb;
    if max(contrast.x, contrast.y) > FAINTEST_EDGE {
        let slope = outer + inner;
        let step = 1.3 * vec2f(slope.y, -slope.x) / max(max(abs(slope.x), abs(slope.y)), 0.02);
        let sides = between(screen.pixel.xy + step) + between(screen.pixel.xy - step);
        color = 0.4 * color + 0.3 * sides;
    }
    return vec4f(color, 1.0);
}
