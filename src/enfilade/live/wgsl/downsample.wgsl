// Makes a mipmap level from the next larger one: a bilinear lookup averages four of its texels.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return textureSampleLevel(larger, smooth_sampler, vec2f(0.5, -0.5) * screen.place + 0.5, 0.0);
}
