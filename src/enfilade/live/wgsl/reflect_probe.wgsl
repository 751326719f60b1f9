// Reflection and refraction from a reflection probe: a cube map of the scene, drawn from an object's
// centre. Its alpha holds 1 / distance, and its mipmaps are prefiltered for rough surfaces.

// #import shading/ggx

@group(3) @binding(0) var probe_image: texture_cube<f32>;
@group(3) @binding(1) var smooth_sampler: sampler;
@group(3) @binding(2) var<uniform> probe: View;

const PARALLAX_STEPS = 3u;

fn reflected_radiance(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    let side = f32(textureDimensions(probe_image).x);
    // Parallax correction: the ray does not start at the probe's centre, and for nearby things that
    // matters. Guess how far away the thing is, look where the ray would then meet it, and improve
    // the guess from what is there (after Szirmay-Kalos et al., 2005).
    let offset = select(vec3f(0.0), point - probe.eye.xyz, probe.radius > 0.0);
    var corrected = direction;
    for (var step = 0u; step < PARALLAX_STEPS; step++) {
        // A sharp distance would tear the picture at every edge, where the probe cannot see behind.
        let inverse_distance = textureSampleLevel(probe_image, smooth_sampler, corrected, log2(side / 6.0)).a;
        // In units of that distance, the thing is on the unit sphere. Intersect the ray with that.
        let origin = offset * inverse_distance / max(length(offset) * inverse_distance, 1.0);
        let along = dot(origin, direction);
        corrected = origin + direction * (sqrt(max(along * along + 1.0 - dot(origin, origin), 0.0)) - along);
    }
    // Read a mip level that is as blurred as the surface is rough, or as the pixel is wide.
    let blur = max(0.5 * ggx_alpha(roughness), 0.2 * length(fwidth(corrected)));
    return textureSampleLevel(probe_image, smooth_sampler, corrected, log2(max(blur * side, 1.0))).rgb;
}

// Refraction in and out again, as if the glass were a ball.
fn refracted_radiance(s: Surface, ior: f32, roughness: f32) -> vec3f {
    let inside = refract(-s.view, s.normal, 1.0 / max(ior, 1.0));
    let chord = -2.0 * dot(inside, s.normal);
    let leaving = refract(inside, -(s.normal + chord * inside), max(ior, 1.0));
    let exit = s.position + chord * probe.radius * inside;
    return reflected_radiance(exit, leaving + 1e-6 * inside, roughness, vec2f(0.0));
}
