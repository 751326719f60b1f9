// Copies a texture to a target of the same size.

@group(0) @binding(0) var sheet: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return textureLoad(sheet, vec2u(screen.pixel.xy), 0);
}
