// The BSDF (bidirectional scattering distribution function) says how a surface scatters light. The
// path tracer makes one of each hit's material with `bsdf_of`, then calls `evaluate_bsdf` for the
// direction of a light, and `sample_bsdf` for the direction in which to go on.
//
// An opaque BSDF is a sum of *lobes*: diffuse, specular and mirror. Glass has one, the dielectric.
// A lobe has three functions: its value, a sampler, and that sampler's pdf over solid angle. To add
// one, write those, give it parameters in `Bsdf` and `bsdf_of` and a weight in `lobe_probabilities`,
// and call it from `evaluate_bsdf` and `sample_bsdf`. Put it behind a HAS_ switch, to cost nothing unused.
//
// As in ggx.wgsl, `wo` points to the viewer and `wi` to the light, in a frame where the normal is
// +z. The viewer is always above. Every value includes the factor |cos θi|.

// #import shading/fresnel
// #import shading/ggx

// The lobes' parameters. Together they reflect no more light than arrives.
struct Bsdf {
    diffuse: vec3f,   // the diffuse lobe's albedo
    specular: vec3f,  // what the specular lobe's microfacets reflect head on
    is_coated: bool,  // whether they follow Fresnel, and the diffuse lobe gets only what they leave
    mirror: vec3f,    // the mirror lobe's reflectance
    ior: f32,         // the dielectric's relative index of refraction; 0 for an opaque surface
    tint: vec3f,      // of the light that the dielectric transmits
    alpha: f32,       // of the specular lobe, or of the dielectric, which is smooth at 0
}

struct BsdfSample {
    direction: vec3f,
    value: vec3f,  // BSDF × cosine. `sample_bsdf` divides it by the pdf, for the path's throughput.
    pdf: f32,      // with which `sample_bsdf` picks the direction; 0 if a delta lobe gave it
}

fn bsdf_of(material: Material, s: Surface) -> Bsdf {
    var m = material;
    m.color = min(m.color, vec3f(1.0));
    var b: Bsdf;
    if is_glass(m) {
        b.ior = relative_ior(m, s);
        b.tint = glass_tint(m, s);
        b.alpha = select(0.0, ggx_alpha(m.roughness), is_rough_glass(m));
    } else if is_pbr(m) {
        b.diffuse = pbr_diffuse_color(m);
        b.specular = pbr_f0(m);
        b.alpha = pbr_alpha(m);
        b.is_coated = true;
    } else {
        // The classic models can reflect more than arrives, so each lobe gets only what is left.
        b.mirror = saturate(specular_albedo(m, s));
        b.alpha = 1.0;
        if HAS_SHININESS && m.shininess > 0.0 {
            // GGX peaks at 1 / (4 alpha²) times white paper, and Phong's highlight at 1.
            b.alpha = max(phong_alpha(m), MIN_ALPHA);
            b.specular = clamp(m.specular * min(4.0 * b.alpha * b.alpha, 1.0), vec3f(0.0), 1.0 - b.mirror);
        }
        b.diffuse = min(diffuse_albedo(m, s), 1.0 - b.mirror - b.specular);
    }
    return b;
}

const HAS_SPECULAR_LOBE = HAS_PBR || HAS_SHININESS;

fn is_dielectric(b: Bsdf) -> bool {
    return HAS_GLASS && b.ior > 0.0;
}

// A delta BSDF, a perfect mirror or smooth glass, takes light from single directions. A sampled
// light never lies in one of those, so it is of no use to sample any.
fn is_delta(b: Bsdf) -> bool {
    return select(!b.is_coated && max_component(b.diffuse + b.specular) == 0.0, b.alpha == 0.0, is_dielectric(b));
}

// The value is the sum of the lobes' values, and the pdf the mixture of their pdfs.
fn evaluate_bsdf(b: Bsdf, wo: vec3f, wi: vec3f) -> BsdfSample {
    if is_dielectric(b) {
        return evaluate_dielectric(b, wo, wi);
    }
    let probability = lobe_probabilities(b, wo);
    var value = diffuse_value(b, wo, wi);
    var pdf = probability.diffuse * cosine_hemisphere_pdf(wi);
    if HAS_SPECULAR_LOBE {
        value += specular_value(b, wo, wi);
        pdf += probability.specular * specular_pdf(b, wo, wi);
    }
    let is_above = wi.z > 0.0;
    return BsdfSample(wi, select(vec3f(0.0), value, is_above), select(0.0, pdf, is_above));
}

// `u.z` picks a lobe, and `u.xy` a direction from it.
fn sample_bsdf(b: Bsdf, wo: vec3f, u: vec3f) -> BsdfSample {
    if is_dielectric(b) {
        return sample_dielectric(b, wo, u);
    }
    let probability = lobe_probabilities(b, wo);
    if probability.mirror > 0.0 && u.z >= probability.diffuse + probability.specular {
        return BsdfSample(vec3f(-wo.xy, wo.z), b.mirror / probability.mirror, 0.0);
    }
    var wi: vec3f;
    if HAS_SPECULAR_LOBE && u.z >= probability.diffuse {
        wi = sample_specular(b, wo, u.xy);
    } else {
        wi = sample_cosine_hemisphere(u.xy);
    }
    // Any lobe but the mirror could have given this direction, so weigh it by them all.
    return divided_by_pdf(evaluate_bsdf(b, wo, wi));
}

fn divided_by_pdf(found: BsdfSample) -> BsdfSample {
    return BsdfSample(found.direction, found.value / max(found.pdf, 1e-30), found.pdf);
}

struct LobeProbabilities {
    diffuse: f32,
    specular: f32,
    mirror: f32,
}

// Each lobe is sampled in proportion to about what it reflects.
fn lobe_probabilities(b: Bsdf, wo: vec3f) -> LobeProbabilities {
    let grazing = select(0.0, schlick_weight(wo.z) / (1.0 + 10.0 * b.alpha), b.is_coated);
    let reflectance = mix(max_component(b.specular), 1.0, grazing);
    // A highlight holds little of the light but is bright where it falls, so it is favoured.
    let specular = 0.5 * (sqrt(reflectance) + reflectance);
    let total = max(max_component(b.diffuse) + specular + max_component(b.mirror), 1e-30);
    return LobeProbabilities(max_component(b.diffuse) / total, specular / total, max_component(b.mirror) / total);
}

// ---- The diffuse lobe: Lambert's law. It is sampled by `sample_cosine_hemisphere`.

fn diffuse_value(b: Bsdf, wo: vec3f, wi: vec3f) -> vec3f {
    var value = b.diffuse * wi.z / PI;
    if HAS_PBR && b.is_coated {
        value *= coat_transmittance(b.alpha, wo, wi);
    }
    return value;
}

// What passes a plastic's coat on the way in and out: (1 − E(wo)) (1 − E(wi)) / (1 − mean E), after
// Kelemen and Szirmay-Kalos (2001). E is the specular lobe's directional albedo. The numbers are our
// fit to it, from above, so that white plastic never reflects more than arrives.
fn coat_transmittance(alpha: f32, wo: vec3f, wi: vec3f) -> f32 {
    let head_on = 0.0402 - alpha * (0.0021 + 0.0205 * alpha);
    let rise = 0.9598 / (1.0 + alpha * (9.67 + 4.733 * alpha));
    let power = 5.0 - alpha * (226.35 - 75.71 * alpha) / (1.0 + 171.34 * alpha);
    let albedos = head_on + rise * pow(max(1.0 - vec2f(wo.z, wi.z), vec2f(1e-9)), vec2f(power));
    let mean_albedo = head_on + rise * 2.0 / ((power + 1.0) * (power + 2.0));
    return (1.0 - albedos.x) * (1.0 - albedos.y) / (1.0 - mean_albedo);
}

// ---- The specular lobe: reflection from GGX microfacets.

fn specular_value(b: Bsdf, wo: vec3f, wi: vec3f) -> vec3f {
    let wm = unit(wo + wi);
    let reflectance = select(b.specular, fresnel_schlick(dot(wo, wm), b.specular), b.is_coated);
    let distribution = ggx_distribution(b.alpha, wm.z, dot(wm.xy, wm.xy));
    return reflectance * distribution * smith_visibility(b.alpha, wo.z, wi.z) * wi.z;
}

fn sample_specular(b: Bsdf, wo: vec3f, u: vec2f) -> vec3f {
    return reflect(-wo, sample_visible_normal(b.alpha, wo, u));
}

fn specular_pdf(b: Bsdf, wo: vec3f, wi: vec3f) -> f32 {
    let wm = unit(wo + wi);
    return visible_normal_pdf(b.alpha, wo, wm) * reflection_jacobian(wo, wm);
}

// ---- The dielectric lobe: glass, smooth or rough (Walter, Marschner, Li and Torrance, 2007).

fn is_rough_dielectric(b: Bsdf) -> bool {
    return HAS_ROUGH_GLASS && b.alpha > 0.0;
}

// The sampler follows every factor of the BSDF but two: the tint, and the shadowing of `wi`.
fn evaluate_dielectric(b: Bsdf, wo: vec3f, wi: vec3f) -> BsdfSample {
    if !is_rough_dielectric(b) {
        return BsdfSample(wi, vec3f(0.0), 0.0);
    }
    let pdf = dielectric_pdf(b, wo, wi);
    return BsdfSample(wi, pdf * dielectric_tint(b, wi.z < 0.0) * smith_masking(b.alpha, abs(wi.z)), pdf);
}

fn sample_dielectric(b: Bsdf, wo: vec3f, u: vec3f) -> BsdfSample {
    // Pick a microfacet, and let its Fresnel reflectance choose between reflection and refraction.
    var wm = vec3f(0.0, 0.0, 1.0);
    if is_rough_dielectric(b) {
        wm = sample_visible_normal(b.alpha, wo, u.xy);
    }
    let is_refracted = u.z >= fresnel_dielectric(dot(wo, wm), b.ior);
    let wi = select(reflect(-wo, wm), refract(-wo, wm, 1.0 / b.ior), is_refracted);

    var sampled = BsdfSample(wi, dielectric_tint(b, is_refracted), 0.0);
    if is_rough_dielectric(b) {
        sampled = divided_by_pdf(evaluate_dielectric(b, wo, wi));
    }
    // A steep microfacet can send the ray to the wrong side of the surface. That light is lost.
    sampled.value = select(vec3f(0.0), sampled.value, is_refracted == (wi.z < 0.0));
    return sampled;
}

fn dielectric_pdf(b: Bsdf, wo: vec3f, wi: vec3f) -> f32 {
    // The generalised half vector is the one microfacet that sends `wo` to `wi`.
    let is_refracted = wi.z < 0.0;
    let half_vector = wo + wi * select(1.0, b.ior, is_refracted);
    let wm = unit(half_vector) * sign(half_vector.z);

    // Multiply its pdf by the probability of the choice, and by the Jacobian from normals to directions.
    let reflectance = fresnel_dielectric(dot(wo, wm), b.ior);
    let refraction_jacobian = b.ior * b.ior * max(-dot(wi, wm), 0.0) / max(dot(half_vector, half_vector), 1e-12);
    let reflected = reflectance * reflection_jacobian(wo, wm);
    let refracted = (1.0 - reflectance) * refraction_jacobian;
    return visible_normal_pdf(b.alpha, wo, wm) * select(reflected, refracted, is_refracted);
}

// A beam narrows as it enters a denser medium, so refraction also scales radiance by 1 / ior².
fn dielectric_tint(b: Bsdf, is_refracted: bool) -> vec3f {
    return select(vec3f(1.0), b.tint / (b.ior * b.ior), is_refracted);
}
