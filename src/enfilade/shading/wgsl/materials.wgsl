// The shading models. The generated `material_of` fills in a Material for a point of a surface,
// and the HAS_ constants let the compiler drop the models that a scene does not use.

@group(0) @binding(1) var material_rows: texture_2d<u32>;

struct Material {
    family: u32,
    row: u32,
    model: u32,
    color: vec3f,
    specular: vec3f,
    shininess: f32,
    reflectivity: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    ior: f32,
    absorption: vec3f,  // for each metre
    emission: vec3f,
    opacity: f32,
    normal_map: vec3f,
    bands: f32,
    outline: f32,
    ink: vec3f,
    response: vec3f,  // of a Shaded material, to the light that the Surface names
}

fn plain_material(family: u32, row: u32) -> Material {
    var m: Material;
    m.family = family;
    m.row = row;
    m.occlusion = 1.0;
    m.ior = 1.5;
    m.opacity = 1.0;
    m.normal_map = vec3f(0.0, 0.0, 1.0);
    return m;
}

// A user's function can return anything; keep each parameter where its formula holds.
fn sanitized(given: Material) -> Material {
    var m = given;
    m.color = max(m.color, vec3f(0.0));
    m.metallic = saturate(m.metallic);
    m.roughness = saturate(m.roughness);
    m.opacity = saturate(m.opacity);
    m.bands = max(m.bands, 1.0);
    m.absorption = max(m.absorption, vec3f(0.0));
    m.ior = max(m.ior, 1e-3);
    return m;
}

fn is_pbr(m: Material) -> bool {
    return HAS_PBR && m.model == PBR;
}

// Glass has an opacity of 1, except where a portal has cut it away.
fn is_glass(m: Material) -> bool {
    return HAS_GLASS && m.model == GLASS && m.opacity > 0.0;
}

fn is_frosted(m: Material) -> bool {
    return HAS_ROUGH_GLASS && m.roughness > 0.045 && abs(m.ior - 1.0) > 1e-3;
}

fn takes_light(m: Material) -> bool {
    return m.model != MIRROR && m.model != EMISSIVE && m.model != UNLIT;
}

fn with_normal_map(surface: Surface, m: Material) -> Surface {
    var s = surface;
    if HAS_NORMAL_MAP {
        s.normal = mapped_normal(s, m.normal_map);
    }
    return s;
}

// The light that the surface gives off by itself.
fn emitted(m: Material, s: Surface) -> vec3f {
    let glows = m.model == UNLIT || (m.model == EMISSIVE && s.front);
    return select(m.emission, m.color, glows);
}

// The share of ambient light that it sends to the viewer.
fn ambient_share(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        return m.color * (1.0 - m.metallic) * (1.0 - pbr_reflectance(m, s)) * m.occlusion;
    }
    return select(vec3f(0.0), m.color, takes_light(m) && !is_glass(m));
}

// The share that it sends to the viewer of what lies in the mirror direction.
fn mirrored_share(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        return pbr_reflectance(m, s) * m.occlusion;
    }
    if is_glass(m) {
        return vec3f(fresnel(dot(s.normal, s.view), relative_ior(m, s)));
    }
    return select(m.reflectivity, m.color, m.model == MIRROR);
}

// What it sends to the viewer of a light that would make white paper show `light`.
fn lit(m: Material, s: Surface, to_light: vec3f, light: vec3f) -> vec3f {
    var result = light * response(m, s, to_light);
    if HAS_TOON {
        let flat = m.color * banded(light, dot(s.normal, to_light), m.bands);
        result = select(result, flat, m.model == TOON);
    }
    if HAS_SHADED {
        var under = s;
        under.to_light = to_light;
        under.light = light;
        let own = max(material_of(m.family, m.row, under).response, vec3f(0.0));
        result = select(result, own, m.model == SHADED);
    }
    return result;
}

// The same for a light of strength 1, for the models that are in proportion to it. In the terms of
// physics this is π × BRDF × cosine.
fn response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    let cosine = dot(s.normal, to_light);
    if cosine <= 0.0 || !takes_light(m) {
        return vec3f(0.0);
    }
    if is_pbr(m) {
        return pbr_response(m, s, to_light) * cosine;
    }
    if is_glass(m) {
        return vec3f(glint(m, s, to_light));
    }
    return m.color * cosine + m.specular * highlight(m, s, to_light);
}

// Below this roughness, Pbr shows glowing objects by reflection; above it, as highlights.
const MIRROR_LIKE = 0.2;

// `lit` for a glowing object. A surface that mirrors the object needs no highlight of it too.
fn lit_by_emitter(m: Material, s: Surface, to_light: vec3f, light: vec3f) -> vec3f {
    let matte = light * ambient_share(m, s) * max(dot(s.normal, to_light), 0.0);
    let mirrors_it = is_glass(m) || (is_pbr(m) && m.roughness < MIRROR_LIKE);
    return select(lit(m, s, to_light, light), matte, mirrors_it);
}

// Phong (1975) compares the mirrored light with the view; Blinn (1977) compares the normal with
// the direction halfway between light and view.
fn highlight(m: Material, s: Surface, to_light: vec3f) -> f32 {
    if !HAS_HIGHLIGHT || m.shininess <= 0.0 {
        return 0.0;
    }
    var alignment = dot(reflect(-to_light, s.normal), s.view);
    if HAS_BLINN_PHONG && m.model == BLINN_PHONG {
        alignment = dot(s.normal, unit(to_light + s.view));
    }
    return select(0.0, pow(max(alignment, 1e-20), m.shininess), alignment > 0.0);
}
