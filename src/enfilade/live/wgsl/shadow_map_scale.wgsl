// How a shadow map's u, v and depth relate to lengths and to penumbras. shadows.py works the numbers
// out, and they travel in the map's `View`.

struct ShadowMapScale {
    penumbra_per_depth: f32,  // the radius in uv, for each unit of depth from blocker to receiver
    max_penumbra: f32,
    width: f32,               // of the whole map, at unit distance from the lamp
    reference_depth: f32,
}

// Depth as a *height* towards the lamp, scaled so that a blocker's height minus a receiver's is the
// radius of the penumbra. Measuring from a reference depth keeps it precise in a 16-bit float.
fn penumbra_height(scale: ShadowMapScale, depth: f32) -> f32 {
    return scale.penumbra_per_depth * (scale.reference_depth - depth);
}
