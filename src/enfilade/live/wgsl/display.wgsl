// Linear light through the generated `display`, the scene's curve. Alpha gets the brightness.

@group(0) @binding(0) var picture: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let shown = display(textureLoad(picture, vec2u(screen.pixel.xy), 0).rgb);
    return vec4f(shown, dot(shown, vec3f(0.3, 0.55, 0.15)));
}
