// What the window shows. The generated `display` is the scene's curve.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var overlay: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2u(screen.pixel.xy);
    let over = textureLoad(overlay, pixel, 0);
    return vec4f(mix(display(textureLoad(picture, pixel, 0).rgb), over.rgb, over.a), 1.0);
}
