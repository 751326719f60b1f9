// A blit: copies a texture, texel for texel, to a target of the same size.

@group(0) @binding(0) var source: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return textureLoad(source, vec2u(screen.pixel.xy), 0);
}
