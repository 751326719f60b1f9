// Reflection and refraction from a reflection probe: a cube map of the scene, drawn from an object's
// centre. Its alpha holds 1 / distance, and its mipmaps are ever more blurred: see probe_levels.wgsl.

// #import live/probe_levels
// #import shading/ggx

@group(3) @binding(0) var probe_image: texture_cube<f32>;
@group(3) @binding(1) var smooth_sampler: sampler;
@group(3) @binding(2) var<uniform> probe: View;

fn reflected_radiance(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    let side = f32(textureDimensions(probe_image).x);
    let corrected = parallax_corrected(point, direction);
    // No level may be sharper than the pixel is wide. At a silhouette that width is not to be trusted.
    let footprint = min(0.25 * length(fwidth(corrected)), 0.1);

    // A GGX lobe is a narrow core with a long tail, which three Gaussians match well. Their widths and
    // weights are fitted to the lobe as seen head on. The horizon stops each from growing for ever.
    let widths = ggx_alpha(roughness) * vec3f(1.08, 2.31, 7.15);
    let limited = widths / vec3f(1.37, 0.68, 0.61);
    let blurs = max(widths * inverseSqrt(1.0 + limited * limited), vec3f(footprint));
    var radiance = blurred_radiance(corrected, blurs.x, side);
    if SHOWS_SKY_ITSELF {  // which has detail that no probe could hold
        let sharp = min(reflected_background(direction), vec3f(MAX_HALF_FLOAT));
        radiance = mix(sharp, radiance, smoothstep(0.3, 1.0, blurs.x / finest_blur(side)));
    }
    if HAS_ROUGH_LOBE {
        let skirt = blurred_radiance(corrected, blurs.y, side);
        let tail = mix(skirt, blurred_radiance(corrected, blurs.z, side), 0.23);
        radiance = mix(radiance, tail, 0.6 * saturate(widths.y / finest_blur(side)));
    }
    // One ray can stand for only the core of the lobe.
    return radiance * (1.0 - 0.9 * shadow_along(point, direction) / (1.0 + widths.z));
}

fn blurred_radiance(direction: vec3f, blur: f32, side: f32) -> vec3f {
    return textureSampleLevel(probe_image, smooth_sampler, direction, probe_level(blur, side)).rgb;
}

// The same by a single lookup, for a ray that has come through a solid. Alpha is 0 for the sky.
fn surroundings(direction: vec3f, blur: f32) -> vec4f {
    let side = f32(textureDimensions(probe_image).x);
    return textureSampleLevel(probe_image, smooth_sampler, direction, probe_level(blur, side));
}

// The ray does not start at the probe's centre, and for nearby things that matters. Guess how far away
// the thing is, look where the ray would then meet it, and improve the guess from what is there (after
// Szirmay-Kalos et al., 2005).
fn parallax_corrected(point: vec3f, direction: vec3f) -> vec3f {
    let offset = point - probe.eye.xyz;
    // A sharp distance would tear the picture at every edge, where the probe cannot see behind.
    let level = probe_level(0.25, f32(textureDimensions(probe_image).x));
    var corrected = direction;
    for (var step = 0u; step < PARALLAX_STEPS; step++) {
        let inverse_distance = textureSampleLevel(probe_image, smooth_sampler, corrected, level).a;
        // In units of that distance, the thing is on the unit sphere. Intersect the ray with that.
        let origin = offset * inverse_distance / max(length(offset) * inverse_distance, 1.0);
        let along = dot(origin, direction);
        corrected = origin + direction * (sqrt(max(along * along + 1.0 - dot(origin, origin), 0.0)) - along);
    }
    return corrected;
}

// Refraction into the ball that the probe serves, and out again.
fn refracted_by_ball(m: Material, s: Surface) -> vec3f {
    let inside = refract(-s.view, s.normal, 1.0 / max(m.ior, 1.0));
    let chord = -2.0 * dot(inside, s.normal);
    let leaving = refract(inside, -(s.normal + chord * inside), max(m.ior, 1.0));
    let exit = s.position + chord * probe.radius * inside;
    let radiance = reflected_radiance(exit, leaving + 1e-6 * inside, m.roughness, vec2f(0.0));
    return radiance * beer_lambert(m.absorption, chord * probe.radius);
}
