// What a shadow ray keeps of its light when it crosses a see-through surface.
//
// In the path tracer BSDF samples bring the light that glass bends or blurs, and a shadow ray must not
// bring it again. But they cannot find a lamp; so a lamp's light goes straight on through a smooth pane.

// A shadow catcher has no such samples: `is_for_catcher` is for its rays, which all go straight on.
fn hit_transmittance(hit: SurfaceInteraction, ray: Ray, is_for_catcher: bool) -> vec3f {
    let m = hit.material;
    if IS_PATH && !is_for_catcher && (is_frosted(m) || (is_solid(m) && is_stopped_by_all(ray))) {
        return vec3f(1.0 - m.opacity);
    }
    let inside = distance(ray.origin, hit.surface.position) * f32(!hit.surface.front);
    return shadow_transmittance(m, hit.surface) * beer_lambert(m.absorption, inside);
}
