// An environment map: the radiance from each direction, read from an equirectangular panorama. The
// texture is stored scaled down, to fit 16-bit floats, and is filtered by hand, as `cpu/` has no samplers.
// Its alpha is each pixel's brightness without the bright, small parts: see sky_lamps.wgsl.

@group(0) @binding(31) var panorama: texture_2d<f32>;

fn environment(direction: vec3f) -> vec3f {
    return panorama_at(direction).rgb;
}

fn blurred_environment(direction: vec3f) -> vec3f {
    let texel = panorama_at(direction);
    return texel.rgb * saturate(texel.a / max(dot(texel.rgb, vec3f(1.0 / 3.0)), 1e-30));
}

fn panorama_at(direction: vec3f) -> vec4f {
    let from_axis = length(direction.xz);
    let polar_angle = atan2(from_axis, direction.y);
    let size = textureDimensions(panorama);
    let at = vec2f(fract(longitude_of(direction) + PANORAMA_TURN), polar_angle / PI) * vec2f(size) + 0.5;

    // Rows narrow towards a pole, so a straight blend would give the last more than its own solid angle,
    // and a sun there 8% too much light. This lean hands the surplus on, from row to row.
    var weight = fract(at);
    let row_height = PI / f32(size.y);
    weight.y += weight.y * (1.0 - weight.y) * row_height * direction.y / max(4.0 * from_axis, row_height);

    // Interpolate bilinearly. Longitude wraps round, and latitude stops at the poles.
    let next = vec2u(at);
    let left = select(next.x, size.x, next.x == 0u) - 1u;
    let right = select(next.x, 0u, next.x == size.x);
    let top = max(next.y, 1u) - 1u;
    let bottom = min(next.y, size.y - 1u);
    let upper = mix(panorama_texel(left, top), panorama_texel(right, top), weight.x);
    let lower = mix(panorama_texel(left, bottom), panorama_texel(right, bottom), weight.x);
    return PANORAMA_SCALE * mix(upper, lower, weight.y);
}

fn panorama_texel(x: u32, y: u32) -> vec4f {
    return textureLoad(panorama, vec2u(x, y), 0);
}
