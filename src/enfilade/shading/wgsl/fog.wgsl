// Exponential fog. By the Beer–Lambert law each step of a line of sight takes the same share of the light
// from beyond it, and puts the fog's own colour in its place. `fog_color` and `fog_distance` are generated.

// The fraction of light that is left after some distance in render space.
fn fog_transmittance(distance: f32) -> f32 {
    return exp(-clamp(distance / fog_distance(), 0.0, 80.0));
}
