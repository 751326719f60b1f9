// Reflections and refractions from a probe: a cube of pictures, with nearness in their alpha.

@group(3) @binding(0) var probe_image: texture_cube<f32>;
@group(3) @binding(1) var smooth_sampler: sampler;
@group(3) @binding(2) var<uniform> probe: View;

const PARALLAX_STEPS = 3u;

// The probe was taken from the object's centre, not from this point, and for nearby things that
// matters. Guess how far away the thing is, look where the ray would then meet it, and improve the
// guess from what is there (after Szirmay-Kalos et al., 2005). The nearness is read blurred: a
// sharp one would tear the picture at every edge, where the probe could not see behind.
fn seen_along(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    let side = f32(textureDimensions(probe_image).x);
    let offset = select(vec3f(0.0), point - probe.eye.xyz, probe.lens.x > 0.0);
    var way = direction;
    for (var step = 0u; step < PARALLAX_STEPS; step++) {
        let nearness = textureSampleLevel(probe_image, smooth_sampler, way, log2(side / 6.0)).a;
        // In units of that distance, the thing is on the unit sphere.
        let start = offset * nearness / max(length(offset) * nearness, 1.0);
        let along = dot(start, direction);
        way = start + direction * (sqrt(max(along * along + 1.0 - dot(start, start), 0.0)) - along);
    }
    // Read a level that is as blurred as the surface is rough, or as the pixel is wide.
    let blur = max(0.5 * roughness * roughness, 0.2 * length(fwidth(way)));
    return textureSampleLevel(probe_image, smooth_sampler, way, log2(max(blur * side, 1.0))).rgb;
}

// Refraction in and out again, as if the glass were a ball.
fn seen_through(s: Surface, ior: f32, roughness: f32) -> vec3f {
    let inside = refract(-s.view, s.normal, 1.0 / max(ior, 1.0));
    let chord = -2.0 * dot(inside, s.normal);
    let leaving = refract(inside, -(s.normal + chord * inside), max(ior, 1.0));
    let exit = s.position + chord * probe.lens.x * inside;
    return seen_along(exit, leaving + 1e-6 * inside, roughness, vec2f(0.0));
}
