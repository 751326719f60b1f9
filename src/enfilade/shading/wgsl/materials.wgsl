// The questions that renderers ask of a `Material`, which holds a surface's parameters at one point.
// Each answer is handed on to a shading model, which has a file of its own. The path tracer asks
// only about emission and transparency, and makes a BSDF of the rest (trace/wgsl/bsdf.wgsl).
//
// materials.py generates `material_of`, which fills in the struct, and a HAS_ constant for each
// model and each optional parameter. With those the compiler drops what a scene does not use.

// #import shading/surface
// #import shading/material
// #import shading/phong
// #import shading/pbr
// #import shading/glass
// #import shading/toon

@group(0) @binding(1) var material_rows: texture_2d<u32>;

// One light as it arrives at a point.
struct IncidentLight {
    direction: vec3f,  // towards the light
    light: vec3f,      // irradiance over π, which is what white paper that faced it would show
}

fn is_pbr(m: Material) -> bool {
    return HAS_PBR && m.model == PBR;
}

// Glass has an opacity of 1, except where a portal has cut it away.
fn is_glass(m: Material) -> bool {
    return HAS_GLASS && m.model == GLASS && m.opacity > 0.0;
}

// Whether light that goes through it is inside a medium, and has not merely crossed a thin wall.
fn is_solid(m: Material) -> bool {
    return (HAS_GLASS && m.model == GLASS) || (HAS_THICKNESS && m.thickness > 0.0);
}

// Whether it blurs what shows through it. What is any smoother, or does not bend light, is treated as
// perfectly smooth.
fn is_frosted(m: Material) -> bool {
    return HAS_FROSTING && transmission_roughness(m) > 0.045 && abs(m.ior - 1.0) > 1e-3;
}

fn is_shadow_catcher(m: Material) -> bool {
    return HAS_SHADOW_CATCHER && m.model == SHADOW_CATCHER;
}

fn takes_light(m: Material) -> bool {
    return m.model != MIRROR && m.model != EMISSIVE && m.model != UNLIT;
}

fn with_normal_map(surface: Surface, m: Material) -> Surface {
    var s = surface;
    if HAS_SHADING && m.shading == FLAT_SHADING {
        s.normal = s.geometric;
    }
    if HAS_NORMAL_MAP {
        s.normal = mapped_normal(s, m.normal_map);
    }
    return s;
}

// The radiance that the surface emits towards the viewer. A glow must get out through the clear coat.
fn emitted(m: Material, s: Surface) -> vec3f {
    let emits_its_color = m.model == UNLIT || (m.model == EMISSIVE && s.front);
    var emission = m.emission;
    if HAS_CLEARCOAT && HAS_EMISSION {
        emission *= 1.0 - coat_layer(m, s).albedo;
    }
    return select(emission, m.color, emits_its_color);
}

// The fraction of the light from behind that is transmitted to the viewer, where the surface is there.
fn transmitted_fraction(m: Material, s: Surface) -> vec3f {
    if is_glass(m) {
        return (1.0 - specular_albedo(m, s)) * glass_tint(m, s);
    }
    if HAS_TRANSMISSION && is_pbr(m) {
        return pbr_layers(m, s).transmitted * (1.0 - trapped_fraction(m, s)) * glass_tint(m, s);
    }
    return vec3f(0.0);
}

// The fraction of light that goes straight through the surface, as a shadow ray does.
fn shadow_transmittance(m: Material, s: Surface) -> vec3f {
    if is_glass(m) {
        return (1.0 - unrefracted_reflectance(m, s)) * glass_tint(m, s);
    }
    var transmitted = vec3f(0.0);
    if HAS_TRANSMISSION && is_pbr(m) {
        var from_thinner = s;  // as `unrefracted_reflectance` explains
        from_thinner.front = m.ior >= 1.0;
        transmitted = pbr_layers(m, from_thinner).transmitted * glass_tint(m, s);
    }
    return mix(vec3f(1.0), transmitted, m.opacity);
}

// The diffuse albedo: the fraction of ambient light that the surface sends to the viewer. Sheen is
// nearly as wide a lobe, and counts as part of it.
fn diffuse_albedo(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        let layers = pbr_layers(m, s);
        return (layers.diffuse + layers.sheen_albedo) * m.occlusion;
    }
    return select(vec3f(0.0), m.color, takes_light(m) && !is_glass(m));
}

// The specular albedo: the fraction that it sends on of the light from the mirror direction.
fn specular_albedo(m: Material, s: Surface) -> vec3f {
    if is_pbr(m) {
        let layers = pbr_layers(m, s);
        return layers.specular.albedo * m.occlusion + layers.transmitted * trapped_fraction(m, s);
    }
    if is_glass(m) {
        return vec3f(fresnel_dielectric(dot(s.normal, s.view), relative_ior(m, s)));
    }
    return select(m.reflectivity, m.color, m.model == MIRROR);
}

// A lobe as one lookup of the surroundings, which are blurred to suit its roughness.
struct Reflection {
    weight: vec3f,
    direction: vec3f,
    roughness: f32,
}

fn base_reflection(m: Material, s: Surface) -> Reflection {
    let direction = dominant_direction(s, bent_normal(m, s), m.roughness);
    return Reflection(specular_albedo(m, s), direction, m.roughness);
}

// Only for a scene that HAS_CLEARCOAT.
fn coat_reflection(m: Material, s: Surface) -> Reflection {
    let direction = dominant_direction(s, m.coat_normal, m.clearcoat_roughness);
    return Reflection(coat_layer(m, s).albedo * m.occlusion, direction, m.clearcoat_roughness);
}

// The *response* to a light of strength 1 is π × BRDF × cosine, which is 1 for white paper head on.
fn light_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    if dot(s.normal, to_light) <= 0.0 || !takes_light(m) {
        return vec3f(0.0);
    }
    if is_pbr(m) {
        return pbr_response(m, s, to_light, 0.0);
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
    if is_pbr(m) && dot(s.normal, incident.direction) > 0.0 {
        return incident.light * pbr_response(m, s, incident.direction, MIRROR_LIKE);
    }
    if is_pbr(m) || is_glass(m) {
        return vec3f(0.0);
    }
    return reflected_light(m, s, incident);
}
