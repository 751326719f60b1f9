// What the window shows. The picture may have been drawn smaller, but the overlay never is.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var overlay: texture_2d<f32>;
@group(0) @binding(2) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let uv = vec2f(0.5, -0.5) * screen.place + 0.5;
    let under = textureSampleLevel(picture, smooth_sampler, uv, 0.0);
    let over = textureLoad(overlay, vec2u(screen.pixel.xy), 0);
    return vec4f(mix(under.rgb, over.rgb, over.a), 1.0);
}
