// Fills the target with the top left corner of a texture, which is at most CORNER texels a side. A mirror's
// view is also flipped from left to right.

@group(0) @binding(0) var source: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let uv = vec2f(select(0.5, -0.5, IS_FLIPPED), -0.5) * screen.place + 0.5;
    return textureLoad(source, vec2u(uv * min(vec2f(textureDimensions(source)), vec2f(CORNER))), 0);
}
