// In place of baked_light.wgsl, for a scene whose ambient light is the same everywhere.

fn baked_irradiance(s: Surface, normal: vec3f) -> vec3f {
    return ambient(normal);
}
