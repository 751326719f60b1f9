// In place of baked_quad.wgsl, for a scene whose ambient light is the same everywhere.

fn ambient_at(s: Surface, pixel: vec2f) -> vec3f {
    return ambient(s.normal);
}
