// An environment map: the radiance from each direction, read from an equirectangular panorama. The
// texture is stored scaled down, to fit 16-bit floats, and is filtered by hand, as `cpu/` has no samplers.

@group(0) @binding(31) var panorama: texture_2d<f32>;

fn environment(direction: vec3f) -> vec3f {
    let polar_angle = atan2(length(direction.xz), direction.y);
    let size = textureDimensions(panorama);
    let at = vec2f(fract(longitude_of(direction) + PANORAMA_TURN), polar_angle / PI) * vec2f(size) + 0.5;

    // Interpolate bilinearly. Longitude wraps round, and latitude stops at the poles.
    let next = vec2u(at);
    let left = select(next.x, size.x, next.x == 0u) - 1u;
    let right = select(next.x, 0u, next.x == size.x);
    let top = max(next.y, 1u) - 1u;
    let bottom = min(next.y, size.y - 1u);
    let weight = fract(at);
    let upper = mix(panorama_texel(left, top), panorama_texel(right, top), weight.x);
    let lower = mix(panorama_texel(left, bottom), panorama_texel(right, bottom), weight.x);
    return PANORAMA_SCALE * mix(upper, lower, weight.y);
}

fn panorama_texel(x: u32, y: u32) -> vec3f {
    return textureLoad(panorama, vec2u(x, y), 0).rgb;
}
