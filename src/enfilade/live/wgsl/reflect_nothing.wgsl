// For a material that reflects nothing.

fn seen_along(point: vec3f, direction: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    return vec3f(0.0);
}

fn seen_through(s: Surface, ior: f32, roughness: f32) -> vec3f {
    return vec3f(0.0);
}
