// Remodulation: the filtered light times the albedo takes the place of the noisy light in the picture.

fn apply(pixel: Pixel) -> vec4f {
    let change = load_signal(pixel.index).rgb * albedo_at(pixel.index) - noisy_mean(pixel.index).rgb;
    let color = load_color(pixel.index);
    if IS_ALPHA {
        return vec4f(color.rgb, saturate(color.a + change.x));
    }
    return vec4f(max(color.rgb + change, vec3f(0.0)), color.a);
}
