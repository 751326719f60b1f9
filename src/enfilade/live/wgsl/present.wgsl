// What the window shows. The generated `display` is the scene's curve.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var overlay: texture_2d<f32>;
@group(0) @binding(2) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    // The picture may have been drawn smaller than the window, but the overlay never is.
    let uv = vec2f(0.5, -0.5) * screen.place + 0.5;
    let light = textureSampleLevel(picture, smooth_sampler, uv, 0.0);
    let over = textureLoad(overlay, vec2u(screen.pixel.xy), 0);
    return vec4f(mix(display(light.rgb), over.rgb, over.a), 1.0);
}
