// Removes the 4×4 pattern of contact_search.wgsl. Along each axis three bilinear lookups weigh five texels
// by 1, 2, 2, 2, 1, in which each place of the pattern counts the same.

@group(0) @binding(0) var grainy: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(grainy));
    var sum = vec4f(0.0);
    for (var i = 0u; i < 9u; i++) {
        let side = vec2f(f32(i % 3u), f32(i / 3u)) - 1.0;
        let weights = (2.0 + abs(side)) / 8.0;
        let uv = (screen.pixel.xy + 4.0 / 3.0 * side) / size;
        sum += weights.x * weights.y * textureSampleLevel(grainy, smooth_sampler, uv, 0.0);
    }
    return sum;
}
