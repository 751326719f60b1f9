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
    let blur = sqrt(dot(blurs * blurs, vec3f(1.0, -1.0, -1.0 / 6.0)));

    // Weigh the taps of Vogel's spiral by the Gaussian. The more they are, the farther they can reach.
    let reach = min(0.6 * sqrt(f32(TAPS)), 3.0);  // in standard deviations
    let frame = orthonormal_basis(direction_at(screen.place));
    var sum = vec4f(0.0);
    var weights = 0.0;
    var spoke = vec2f(1.0, 0.0);
    for (var i = 0u; i < TAPS; i++) {
        spoke = GOLDEN_ROTATION * spoke;
        let radius = reach * vogel_radius(f32(i), f32(TAPS));
        let direction = frame * vec3f(sin(blur * radius) * spoke, cos(blur * radius));
        let weight = exp(-0.5 * radius * radius);
        sum += weight * textureSampleLevel(sharper, smooth_sampler, direction, 0.0);
        weights += weight;
    }
    return sum / weights;
}
