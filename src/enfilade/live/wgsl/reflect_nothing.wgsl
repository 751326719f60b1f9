// In place of a planar reflection or a reflection probe, for a material that reflects nothing.

fn reflected_radiance(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    return vec3f(0.0);
}

// Only a probe can refract.
fn refracted_by_ball(m: Material, s: Surface) -> vec3f {
    return vec3f(0.0);
}
