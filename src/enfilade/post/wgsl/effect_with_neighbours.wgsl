// A new colour for each pixel, from a generated `effect` that reads other pixels too.

// What the effect is shown of a pixel: x times its colour, plus y times its alpha, plus z.
var<private> shown: vec3f;

fn apply(pixel: Pixel) -> vec4f {
    var color = effect_on(pixel, vec3f(1.0, 0.0, 0.0));
    var alpha = load_color(pixel.index).a;

    // Coverage must move with the colour. Run on alpha itself, the effect gives something between what it
    // makes of black and of white, which says how far its sources were covered.
    if has_alpha() {
        let black = effect_on(pixel, vec3f(0.0));
        let range = effect_on(pixel, vec3f(0.0, 0.0, 1.0)) - black;
        let covered = dot(effect_on(pixel, vec3f(0.0, 1.0, 0.0)) - black, range);
        alpha = select(alpha, saturate(covered / dot(range, range)), dot(range, range) > 1e-8);
        color -= (1.0 - alpha) * black;
    }
    return vec4f(clamp(color, vec3f(0.0), vec3f(1e30)), alpha);
}

fn effect_on(pixel: Pixel, weights: vec3f) -> vec3f {
    shown = weights;
    return effect(pixel);
}

fn color_at(index: vec2i) -> vec3f {
    let texel = load_color(index);
    return select(texel.rgb, shown.x * texel.rgb + shown.y * texel.a + shown.z, has_alpha());
}

// An offset is in pixels, with y upwards. Depths and normals are not blended: they come from the nearest.
fn nearest(pixel: Pixel, offset: vec2f) -> vec2i {
    return pixel.index + vec2i(floor(downwards(offset) + 0.5));
}

fn color_between(pixel: Pixel, offset: vec2f) -> vec3f {
    let first = pixel.index + vec2i(floor(downwards(offset)));
    let weight = fract(downwards(offset));
    let upper = mix(color_at(first), color_at(first + vec2i(1, 0)), weight.x);
    return mix(upper, mix(color_at(first + vec2i(0, 1)), color_at(first + vec2i(1, 1)), weight.x), weight.y);
}

fn downwards(offset: vec2f) -> vec2f {
    return clamp(vec2f(offset.x, -offset.y), vec2f(-1e6), vec2f(1e6));
}
