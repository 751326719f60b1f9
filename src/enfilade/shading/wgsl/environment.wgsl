// A panorama by latitude and longitude. It is stored scaled down, to fit 16-bit floats.

@group(0) @binding(31) var panorama: texture_2d<f32>;

fn environment(direction: vec3f) -> vec3f {
    let angles = atan2(vec2f(direction.x, length(direction.xz)), vec2f(1e-20 - direction.z, direction.y));
    let size = textureDimensions(panorama);
    let at = vec2f(fract(angles.x / TAU + 0.5 + PANORAMA_TURN), angles.y / PI) * vec2f(size) + 0.5;

    // Blend the four nearest texels. Longitude goes round, and latitude stops at the poles.
    let next = vec2u(at);
    let left = select(next.x, size.x, next.x == 0u) - 1u;
    let right = select(next.x, 0u, next.x == size.x);
    let top = max(next.y, 1u) - 1u;
    let bottom = min(next.y, size.y - 1u);
    let share = fract(at);
    return PANORAMA_SCALE * mix(
        mix(panorama_texel(left, top), panorama_texel(right, top), share.x),
        mix(panorama_texel(left, bottom), panorama_texel(right, bottom), share.x),
        share.y,
    );
}

fn panorama_texel(x: u32, y: u32) -> vec3f {
    return textureLoad(panorama, vec2u(x, y), 0).rgb;
}
