// The window's last pass: the displayed picture, enlarged to the window's size if it was drawn
// smaller, under the overlay of text and controls, which never is.

@group(0) @binding(1) var bilinear: sampler;

fn apply(pixel: Pixel) -> vec4f {
    let under = textureSampleLevel(color_image, bilinear, vec2f(pixel.uv.x, 1.0 - pixel.uv.y), 0.0);
    let over = load_overlay(pixel.index);
    return vec4f(mix(under.rgb, over.rgb, over.a), 1.0);
}
