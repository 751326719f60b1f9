// Directional albedos: the fraction of the light from all round that a lobe sends to the viewer.
// albedo_table.py integrates them, and they are the first rows of `material_rows`.

struct Albedos {
    white: f32,    // of GGX microfacets that reflect everything
    grazing: f32,  // the part of that which Schlick's approximation gives to `f90`
    sheen: f32,    // of the sheen lobe, if its colour is white
}

fn albedos_at(roughness: f32, cos_o: f32) -> Albedos {
    let found = albedo_slice(0u, roughness, cos_o);
    return Albedos(found.x, found.y, found.z);
}

// An anisotropic lobe's also depend on its anisotropy, and on the side from which it is seen.
fn anisotropic_albedos_at(roughness: f32, anisotropy: f32, wo: vec3f) -> Albedos {
    let azimuth = atan2(abs(wo.y), abs(wo.x) + 1e-9) / (0.5 * PI);
    let last = vec2f(f32(ALBEDO_AZIMUTHS - 1u), f32(ALBEDO_ANISOTROPIES - 1u));
    let at = min(vec2f(azimuth, anisotropy), vec2f(0.9999)) * last;
    let slice = u32(at.y) * ALBEDO_AZIMUTHS + u32(at.x);
    let above = slice + ALBEDO_AZIMUTHS;
    let weight = fract(at);
    let low = mix(albedo_slice(slice, roughness, wo.z), albedo_slice(slice + 1u, roughness, wo.z), weight.x);
    let high = mix(albedo_slice(above, roughness, wo.z), albedo_slice(above + 1u, roughness, wo.z), weight.x);
    let found = mix(low, high, weight.y);
    return Albedos(found.x, found.y, 0.0);
}

// Bilinear interpolation. The cosine's square root gives more steps to grazing views, which need them.
fn albedo_slice(slice: u32, roughness: f32, cos_o: f32) -> vec3f {
    let at = min(vec2f(sqrt(saturate(cos_o)), roughness), vec2f(0.9999)) * f32(ALBEDO_SIDE - 1u);
    let row = (slice * ALBEDO_SIDE + u32(at.y)) * ALBEDO_SIDE + u32(at.x);
    let above = row + ALBEDO_SIDE;
    let weight = fract(at);
    let low = mix(fetch(material_rows, row).xyz, fetch(material_rows, row + 1u).xyz, weight.x);
    let high = mix(fetch(material_rows, above).xyz, fetch(material_rows, above + 1u).xyz, weight.x);
    return mix(low, high, weight.y);
}
