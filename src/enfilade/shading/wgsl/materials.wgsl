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
    m.ior = max(m.ior, 1e-3);
    return m;
}

fn is_pbr(m: Material) -> bool {
    return HAS_PBR && m.model == PBR;
}

fn is_glass(m: Material) -> bool {
    return HAS_GLASS && m.model == GLASS;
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
        result = select(result, m.color * banded(light, dot(s.normal, to_light), m.bands), m.model == TOON);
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

// Toon rounds the strength of the light. Rounding each channel by itself would shift the hue.
fn banded(light: vec3f, cosine: f32, bands: f32) -> vec3f {
    let strength = max(largest(light), 1e-20);
    let level = strength * max(cosine, 0.0) * bands;
    let edge = max(spread_in_pixel(level), 1e-6);
    let band = floor(level) + saturate((fract(level) - 0.5) / min(edge, 1.0) + 0.5);
    return light * (band / (bands * strength));
}

// How much deeper than a point its neighbour `aside` may lie and still be the same surface, with no
// outline between them. Allowing for the slope is what keeps a slanting face from being flooded.
fn outline_depth(s: Surface, aside: vec3f) -> f32 {
    let drop = dot(aside, s.geometric) / max(dot(s.view, s.geometric), 0.01);
    return 5.0 * length(aside) + 2.0 * max(drop, 0.0);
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
fn lit_by_glow(m: Material, s: Surface, to_light: vec3f, light: vec3f) -> vec3f {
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

// --- Glass

// The index of refraction beyond the surface over that on the viewer's side.
fn relative_ior(m: Material, s: Surface) -> f32 {
    return select(1.0 / m.ior, m.ior, s.front);
}

// Fresnel's equations: the share of unpolarised light that a boundary reflects.
fn fresnel(cos_incident: f32, ior: f32) -> f32 {
    let c = clamp(cos_incident, 1e-6, 1.0);
    let sin2_refracted = (1.0 - c * c) / (ior * ior);
    if sin2_refracted >= 1.0 {
        return 1.0;  // total internal reflection
    }
    let t = sqrt(1.0 - sin2_refracted);
    let amplitudes = vec2f(c - ior * t, ior * c - t) / vec2f(c + ior * t, ior * c + t);
    return 0.5 * dot(amplitudes, amplitudes);
}

// A point has no image in a perfect mirror, but glass without a glint looks dead. So lamps show
// in it as small discs, 25 times as bright as paper: that makes window glass's 4% show as 1.
fn glint(m: Material, s: Surface, to_light: vec3f) -> f32 {
    let alignment = dot(reflect(-to_light, s.normal), s.view);
    let disc = smoothstep(0.994, 0.998, alignment);
    return select(0.0, 25.0 * disc * fresnel(dot(s.normal, s.view), m.ior), s.front);
}

// What a shadow ray keeps when it goes straight through the surface.
fn transparency(m: Material, s: Surface) -> vec3f {
    if is_glass(m) {
        let passed = 1.0 - fresnel(dot(s.normal, s.view), max(m.ior, 1.0 / m.ior));
        return passed * select(vec3f(1.0), m.color, s.front);
    }
    return vec3f(1.0 - m.opacity);
}

// --- Pbr: the microfacet model of glTF 2.0, appendix B

// Seen head on, a metal reflects its own colour and anything else about 4%.
fn head_on_reflectance(m: Material) -> vec3f {
    return mix(vec3f(0.04), m.color, m.metallic);
}

// How much of a rough surface's reflection is so blurred that ambient light can stand in for it.
fn blurriness(m: Material) -> f32 {
    return select(0.0, smoothstep(0.35, 0.75, m.roughness), is_pbr(m));
}

// The floor keeps the highlight of a point light from shrinking to nothing.
fn microfacet_alpha(m: Material) -> f32 {
    return max(m.roughness * m.roughness, 0.004);
}

fn pbr_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    let halfway = unit(to_light + s.view);
    let cos_light = dot(s.normal, to_light);
    let cos_view = max(dot(s.normal, s.view), 1e-4);
    let cos_half = dot(s.normal, halfway);
    let alpha2 = microfacet_alpha(m) * microfacet_alpha(m);

    // How many facets face halfway (GGX: Trowbridge and Reitz, 1975), times π.
    let spread = saturate(1.0 - cos_half * cos_half) + cos_half * cos_half * alpha2;
    let facets = alpha2 / (spread * spread);
    // How many of them both the light and the viewer can see (Smith; this form is Heitz's, 2014).
    let visible = 0.5 / (cos_light * sqrt(mix(cos_view * cos_view, 1.0, alpha2))
        + cos_view * sqrt(mix(cos_light * cos_light, 1.0, alpha2)));
    // How much each reflects (Schlick, 1994).
    let slant = 1.0 - saturate(dot(halfway, s.view));
    let rise = slant * slant * slant * slant * slant;
    let reflected = mix(head_on_reflectance(m), vec3f(1.0), rise);

    let diffuse = m.color * (1.0 - m.metallic) * (1.0 - mix(0.04, 1.0, rise));
    return diffuse + reflected * facets * visible;
}

// The glossy lobe summed over all directions: Brian Karis's fit (2014).
fn pbr_reflectance(m: Material, s: Surface) -> vec3f {
    let r = m.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(r.x * r.x, exp2(-9.28 * saturate(dot(s.normal, s.view)))) * r.x + r.y;
    let scale_and_bias = vec2f(-1.04, 1.04) * grazing + r.zw;
    return saturate(head_on_reflectance(m) * scale_and_bias.x + scale_and_bias.y);
}
