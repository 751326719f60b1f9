// The generated `effect`, on a copy of the picture so far. `crop` says which part of the whole that is.

@group(0) @binding(1) var sheet: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let before = textureLoad(sheet, vec2u(screen.pixel.xy), 0);
    let place = (screen.place - crop().zw) / crop().xy;
    let size = round(vec2f(textureDimensions(sheet)) * crop().xy);
    let light = effect(before.rgb, 0.5 * place + 0.5, size, direction_at(screen.place));
    return vec4f(clamp(light, vec3f(0.0), vec3f(6e4)), before.a);
}
