// One level of a Gaussian pyramid (Burt and Adelson, 1983), from the level before. Four bilinear lookups
// weigh its texels by 1, 3, 3, 1 along each axis.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let uv = vec2f(0.5, -0.5) * screen.place + 0.5;
    let step = 0.75 / vec2f(textureDimensions(source));
    let across = vec2f(step.x, -step.y);
    return 0.25 * (source_at(uv + step) + source_at(uv - step) + source_at(uv + across) + source_at(uv - across));
}

fn source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv, 0.0);
}
