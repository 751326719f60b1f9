// The parameters of a material at one point. The generated `material_of` fills them in from the user's
// expressions, and then passes them through `sanitized` and `oriented`.

// The parameters have the names that scene/materials.py gives them.
struct Material {
    family: u32,  // these two are the arguments of `material_of`
    row: u32,
    model: u32,
    color: vec3f,
    specular: vec3f,
    shininess: f32,
    shading: f32,  // 0 for Phong's, or one of the two below
    reflectivity: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    ior: f32,
    specular_weight: vec3f,  // Pbr's `specular`
    specular_color: vec3f,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_map: vec3f,
    sheen: vec3f,
    sheen_roughness: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,  // in nanometres
    anisotropy: f32,
    anisotropy_rotation: f32,  // in degrees
    transmission: f32,
    thickness: f32,     // in the object's own units; 0 for a thin wall
    absorption: vec3f,  // for each metre
    emission: vec3f,
    opacity: f32,
    shadow_opacity: f32,  // a ShadowCatcher's `opacity`
    normal_map: vec3f,
    bands: f32,
    outline: f32,
    ink: vec3f,
    response: vec3f,  // of a Shaded material, to the light that the Surface names

    // `oriented` derives these two, in render space.
    coat_normal: vec3f,
    anisotropy_direction: vec3f,
}

const FLAT_SHADING = 1.0;
const GOURAUD_SHADING = 2.0;

// A user's function can return anything; keep each parameter where its formula holds.
fn sanitized(given: Material) -> Material {
    var m = given;
    m.color = max(m.color, vec3f(0.0));
    m.metallic = saturate(m.metallic);
    m.roughness = saturate(m.roughness);
    m.opacity = saturate(m.opacity);
    m.bands = max(m.bands, 1.0);
    m.absorption = max(m.absorption, vec3f(0.0)) * f32(is_solid(m));
    m.ior = max(m.ior, 1e-3);
    m.specular_weight = saturate(m.specular_weight);
    m.specular_color = max(m.specular_color, vec3f(0.0));
    m.clearcoat = saturate(m.clearcoat);
    m.clearcoat_roughness = saturate(m.clearcoat_roughness);
    m.sheen = saturate(m.sheen);
    m.sheen_roughness = clamp(m.sheen_roughness, MIN_SHEEN_ROUGHNESS, 1.0);
    m.iridescence = saturate(m.iridescence) * f32(m.iridescence_thickness > 0.0);
    m.anisotropy = saturate(m.anisotropy);
    m.transmission = saturate(m.transmission);
    m.shadow_opacity = saturate(m.shadow_opacity);
    return m;
}

// Carries the directions that are given in tangent space into render space. This comes before normal
// mapping, as a coat lies smoothly over the bumps of what is under it.
fn oriented(given: Material, s: Surface) -> Material {
    var m = given;
    m.coat_normal = s.normal;
    if HAS_CLEARCOAT_NORMAL_MAP {
        m.coat_normal = mapped_normal(s, m.clearcoat_normal_map);
    }
    if HAS_ANISOTROPY {
        let along = on_circle(fract(m.anisotropy_rotation / 360.0));
        m.anisotropy_direction = mapped_normal(s, vec3f(along, 0.0));
    }
    return m;
}
