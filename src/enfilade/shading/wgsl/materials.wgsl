// Materials: the parameters of a surface at one point, and the questions that renderers ask of them.
// Each answer is handed on to a shading model, which has a file of its own. The path tracer asks
// only about emission and transparency, and makes a BSDF of the rest (trace/wgsl/bsdf.wgsl).
//
// materials.py generates `material_of`, which fills in the struct, and a HAS_ constant for each
// model and each optional parameter. With those the compiler drops what a scene does not use.

// #import shading/surface
// #import shading/phong
// #import shading/pbr
// #import shading/glass
// #import shading/toon

@group(0) @binding(1) var material_rows: texture_2d<u32>;

// The parameters have the names that scene/materials.py gives them.
struct Material {
    family: u32,  // these two are the arguments of `material_of`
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

// One light as it arrives at a point.
struct IncidentLight {
    direction: vec3f,  // towards the light
    light: vec3f,      // irradiance over π, which is what white paper that faced it would show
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

// Glass that is any smoother, or that does not bend light, is treated as perfectly smooth.
fn is_rough_glass(m: Material) -> bool {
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

// The radiance that the surface emits towards the viewer.
fn emitted(m: Material, s: Surface) -> vec3f {
    let emits_its_color = m.model == UNLIT || (m.model == EMISSIVE && s.front);
    return select(m.emission, m.color, emits_its_color);
}

// The fraction of light that goes straight through the surface, as a shadow ray does.
fn shadow_transmittance(m: Material, s: Surface) -> vec3f {
    if is_glass(m) {
        return (1.0 - unrefracted_reflectance(m, s)) * glass_tint(m, s);
    }
    return vec3f(1.0 - m.opacity);
}

// The diffuse albedo: the fraction of ambient light that the surface sends to the viewer.
fn diffuse_albedo(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        return pbr_diffuse_color(m) * (1.0 - pbr_specular_albedo(m, s)) * m.occlusion;
    }
    return select(vec3f(0.0), m.color, takes_light(m) && !is_glass(m));
}

// The specular albedo: the fraction that it sends on of the light from the mirror direction.
fn specular_albedo(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        return pbr_specular_albedo(m, s) * m.occlusion;
    }
    if is_glass(m) {
        return vec3f(fresnel_dielectric(dot(s.normal, s.view), relative_ior(m, s)));
    }
    return select(m.reflectivity, m.color, m.model == MIRROR);
}

// The *response* to a light of strength 1 is π × BRDF × cosine, which is 1 for white paper head on.
fn light_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    if dot(s.normal, to_light) <= 0.0 || !takes_light(m) {
        return vec3f(0.0);
    }
    if is_pbr(m) {
        return pbr_response(m, s, to_light);
    }
    if is_glass(m) {
        return glass_response(m, s, to_light);
    }
    return phong_response(m, s, to_light);
}

// The radiance that the surface reflects to the viewer from one light. Toon and Shaded are not
// linear in the light, so they have no BRDF.
fn reflected_light(m: Material, s: Surface, incident: IncidentLight) -> vec3f {
    if HAS_TOON && m.model == TOON {
        return toon_light(m, s, incident);
    }
    if HAS_SHADED && m.model == SHADED {
        var lit = s;
        lit.to_light = incident.direction;
        lit.light = incident.light;
        return max(material_of(m.family, m.row, lit).response, vec3f(0.0));
    }
    return incident.light * light_response(m, s, incident.direction);
}

// The same for an emitter. A surface that mirrors the emitter must not show its highlight as well.
fn reflected_area_light(m: Material, s: Surface, incident: IncidentLight) -> vec3f {
    let diffuse = incident.light * diffuse_albedo(m, s) * max(dot(s.normal, incident.direction), 0.0);
    let mirrors_it = is_glass(m) || (is_pbr(m) && m.roughness < MIRROR_LIKE);
    return select(reflected_light(m, s, incident), diffuse, mirrors_it);
}
