// In place of lightmapped.wgsl, for a scene that has no lightmap.

fn diffuse_irradiance(s: Surface) -> vec3f {
    return baked_irradiance(s, s.normal);
}
