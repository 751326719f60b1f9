// Toon: flat bands of light, and where its outline falls.

// Toon rounds the strength of the light. Rounding each channel by itself would shift the hue.
fn banded(light: vec3f, cosine: f32, bands: f32) -> vec3f {
    let strength = max(largest(light), 1e-20);
    let level = strength * max(cosine, 0.0) * bands;
    let edge = max(irradiance_spread() * bands, 1e-6);
    let band = floor(level) + saturate((fract(level) - 0.5) / min(edge, 1.0) + 0.5);
    return light * (band / (bands * strength));
}

// How much deeper than a point its neighbour `aside` may lie and still be the same surface, with no
// outline between them. Allowing for the slope is what keeps a slanting face from being flooded.
fn outline_depth(s: Surface, aside: vec3f) -> f32 {
    let drop = dot(aside, s.geometric) / max(dot(s.view, s.geometric), 0.01);
    return 5.0 * length(aside) + 2.0 * max(drop, 0.0);
}
