// A blit: copies a texture to the target. Into one of half the size it makes a mipmap level, since a
// bilinear lookup then averages four texels.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return textureSampleLevel(source, smooth_sampler, vec2f(0.5, -0.5) * screen.place + 0.5, 0.0);
}
