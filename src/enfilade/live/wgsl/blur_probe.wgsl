// Prefilters a reflection probe: each mip level is the level before, blurred by a Gaussian. The taps lie
// closer together than that level's own blur is wide, so even a small bright lamp stays one smooth spot.

// #import live/view
// #import live/probe_levels
// #import shading/warps

@group(0) @binding(0) var sharper: texture_cube<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    // Variances add up. Bilinear filtering of this level will bring a sixth of a texel's square.
    let sharper_side = f32(textureDimensions(sharper).x);
    let level = log2(PROBE_SIDE / sharper_side) + 1.0;
    let blurs = vec3f(probe_blur(level, PROBE_SIDE), probe_blur(level - 1.0, PROBE_SIDE), PI / sharper_side);
    let blur = SPREAD * sqrt(dot(blurs * blurs, vec3f(1.0, -1.0, -1.0 / 6.0)));

    // Vogel's spiral, with radii drawn from the Gaussian.
    let frame = orthonormal_basis(direction_at(screen.place));
    var sum = vec4f(0.0);
    var spoke = vec2f(1.0, 0.0);
    for (var i = 0u; i < TAPS; i++) {
        spoke = GOLDEN_ROTATION * spoke;
        let angle = blur * sqrt(-2.0 * log(1.0 - (f32(i) + 0.5) / f32(TAPS)));
        sum += textureSampleLevel(sharper, smooth_sampler, frame * vec3f(sin(angle) * spoke, cos(angle)), 0.0);
    }
    return sum / f32(TAPS);
}
