// A panorama by latitude and longitude. It is stored scaled down, to fit 16-bit floats.

@group(0) @binding(31) var panorama: texture_2d<f32>;
@group(0) @binding(32) var panorama_sampler: sampler;

fn environment(direction: vec3f) -> vec3f {
    let turn = atan2(direction.x, 1e-20 - direction.z) / TAU + 0.5 + PANORAMA_TURN;
    let down = atan2(length(direction.xz), direction.y) / PI;
    return PANORAMA_SCALE * textureSampleLevel(panorama, panorama_sampler, vec2f(turn, down), 0.0).rgb;
}
