// A flat mirror's image was drawn from the mirrored camera, so it lies at this very pixel.

@group(3) @binding(0) var mirror_image: texture_2d<f32>;
@group(3) @binding(1) var smooth_sampler: sampler;

fn seen_along(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(mirror_image));
    let blur = 0.3 * roughness * roughness * size.y;
    let taps = select(1u, 24u, blur > 0.5);
    var sum = vec3f(0.0);
    var way = vec2f(blur, 0.0);
    for (var i = 0u; i < taps; i++) {
        way = GOLDEN_ROTATION * way;
        let place = pixel + way * vogel_radius(f32(i), f32(taps));
        sum += textureSampleLevel(mirror_image, smooth_sampler, place / size, 0.0).rgb;
    }
    return sum / f32(taps);
}

fn seen_through(s: Surface, ior: f32, roughness: f32) -> vec3f {
    return vec3f(0.0);
}
