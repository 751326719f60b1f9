// A new colour for each pixel, from the generated `effect`. Light cannot be negative or infinite.

fn apply(pixel: Pixel) -> vec4f {
    return vec4f(clamp(effect(pixel), vec3f(0.0), vec3f(1e30)), load_color(pixel.index).a);
}
