// Toon, or cel, shading: light is quantised into flat bands, and silhouettes get an outline.

// How much the strength of the lamp in hand, times its cosine, varies within this pixel. `live` sets
// it. For a ray, which is one point of its pixel, it stays zero.
var<private> irradiance_fwidth: f32;

// The strength of the light is what is rounded. Rounding each channel by itself would shift the hue.
fn toon_light(m: Material, s: Surface, incident: IncidentLight) -> vec3f {
    let strength = max(max_component(incident.light), 1e-20);
    let level = strength * max(dot(s.normal, incident.direction), 0.0) * m.bands;
    // Antialias the step from one band to the next over the width of a pixel.
    let step_width = clamp(irradiance_fwidth * m.bands, 1e-6, 1.0);
    let band = floor(level) + saturate((fract(level) - 0.5) / step_width + 0.5);
    return m.color * incident.light * (band / (m.bands * strength));
}

// How much deeper than a point its neighbour at `offset` may lie and still be the same surface, with
// no outline between them. Allowing for the slope keeps a slanting face from being flooded with ink.
fn outline_depth(s: Surface, offset: vec3f) -> f32 {
    let slope_depth = dot(offset, s.geometric) / max(dot(s.view, s.geometric), 0.01);
    return 5.0 * length(offset) + 2.0 * max(slope_depth, 0.0);
}
