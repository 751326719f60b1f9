// Bloom's last pass: the generated `share` of each pixel's light is replaced by the glow.

fn apply(pixel: Pixel) -> vec4f {
    let place = vec2f(pixel.uv.x, 1.0 - pixel.uv.y) * pixel.size / max(pixel.size.x, pixel.size.y);
    let spread = saturate(share(pixel));
    let glow = spread * sample_glow(place).rgb;
    let color = load_color(pixel.index);
    // Over a transparent background, the glow is as opaque as it must be for a file to hold its light.
    let alpha = mix(color.a, 1.0, saturate(max_component(glow)));
    return vec4f((1.0 - spread) * color.rgb + glow, alpha);
}
