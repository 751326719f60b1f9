// A planar reflection. The scene was drawn from the camera's image in the mirror, so what a fragment
// reflects lies at its own pixel of that picture. A rough mirror blurs it over a disk of taps.

// #import shading/ggx

@group(3) @binding(0) var mirror_image: texture_2d<f32>;
@group(3) @binding(1) var smooth_sampler: sampler;

fn reflected_radiance(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(mirror_image));
    let radius = 0.3 * ggx_alpha(roughness) * size.y;
    let taps = select(1u, 24u, radius > 0.5);
    var sum = vec3f(0.0);
    var spoke = vec2f(radius, 0.0);
    for (var i = 0u; i < taps; i++) {
        spoke = GOLDEN_ROTATION * spoke;
        let uv = (pixel + spoke * vogel_radius(f32(i), f32(taps))) / size;
        sum += textureSampleLevel(mirror_image, smooth_sampler, uv, 0.0).rgb;
    }
    return sum / f32(taps);
}

// A planar reflection holds nothing in other directions, so this is the sky.
fn surroundings(direction: vec3f, blur: f32) -> vec4f {
    return vec4f(min(reflected_background(direction), vec3f(MAX_HALF_FLOAT)), 0.0);
}

fn parallax_corrected(point: vec3f, direction: vec3f) -> vec3f {
    return direction;
}

// Only a probe can refract.
fn refracted_by_ball(m: Material, s: Surface) -> vec3f {
    return vec3f(0.0);
}
