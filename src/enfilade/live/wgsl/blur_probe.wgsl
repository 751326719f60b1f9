// Prefilters a reflection probe, so that a rough surface needs only one lookup. Each mip level is the
// level before, averaged over a cone of directions.

// #import live/view
// #import shading/warps

@group(0) @binding(0) var sharper: texture_cube<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let frame = orthonormal_basis(direction_at(screen.place));
    let radius = 1.44 * sqrt(f32(TAPS)) / f32(textureDimensions(sharper).x);
    var sum = vec4f(0.0);
    var spoke = vec2f(radius, 0.0);
    for (var i = 0u; i < TAPS; i++) {
        spoke = GOLDEN_ROTATION * spoke;
        let direction = frame * vec3f(spoke * vogel_radius(f32(i), f32(TAPS)), 1.0);
        sum += textureSampleLevel(sharper, smooth_sampler, direction, 0.0);
    }
    return sum / f32(TAPS);
}
