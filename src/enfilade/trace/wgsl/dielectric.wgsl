// The dielectric lobe: the surface of a solid of glass, smooth or rough, which reflects and refracts
// (Walter, Marschner, Li and Torrance, 2007). bsdf.wgsl has the conventions.

// #import trace/lobes

struct DielectricLobe {
    weight: f32,
    ior: f32,        // the relative index of refraction
    alpha: f32,      // 0 if it is smooth
    tint: vec3f,     // of the light that it transmits
    reflects: bool,  // false if a specular lobe above it has taken the reflection already
}

struct DielectricSample {
    direction: vec3f,
    is_refracted: bool,
}

fn is_rough_dielectric(lobe: DielectricLobe) -> bool {
    return HAS_FROSTING && lobe.alpha > 0.0;
}

// Only for a rough one. The sampler follows every factor but two: the tint, and the shadowing of `wi`.
fn evaluate_dielectric(lobe: DielectricLobe, wo: vec3f, wi: vec3f) -> BsdfSample {
    let pdf = dielectric_pdf(lobe, wo, wi);
    let weight = dielectric_weight(lobe, wi.z < 0.0) * smith_masking(lobe.alpha, abs(wi.z));
    return BsdfSample(wi, weight * pdf, pdf);
}

// Picks a microfacet, and lets its Fresnel reflectance choose between reflection and refraction.
fn sample_dielectric(lobe: DielectricLobe, wo: vec3f, u: vec3f) -> DielectricSample {
    var wm = vec3f(0.0, 0.0, 1.0);
    if is_rough_dielectric(lobe) {
        wm = sample_visible_normal(lobe.alpha, wo, u.xy);
    }
    let is_refracted = u.z >= dielectric_reflectance(lobe, dot(wo, wm));
    let wi = select(reflect(-wo, wm), refract(-wo, wm, 1.0 / lobe.ior), is_refracted);
    return DielectricSample(wi, is_refracted);
}

fn dielectric_pdf(lobe: DielectricLobe, wo: vec3f, wi: vec3f) -> f32 {
    // The generalised half vector is the one microfacet that sends `wo` to `wi`.
    let is_refracted = wi.z < 0.0;
    let half_vector = wo + wi * select(1.0, lobe.ior, is_refracted);
    let wm = unit(half_vector) * sign(half_vector.z);

    // Multiply its pdf by the probability of the choice, and by the Jacobian from normals to directions.
    let reflectance = dielectric_reflectance(lobe, dot(wo, wm));
    let spread = max(dot(half_vector, half_vector), 1e-12);
    let refraction_jacobian = lobe.ior * lobe.ior * max(-dot(wi, wm), 0.0) / spread;
    let reflected = reflectance * reflection_jacobian(wo, wm);
    let refracted = (1.0 - reflectance) * refraction_jacobian;
    return visible_normal_pdf(lobe.alpha, wo, wm) * select(reflected, refracted, is_refracted);
}

fn dielectric_reflectance(lobe: DielectricLobe, cos_incident: f32) -> f32 {
    return select(0.0, fresnel_dielectric(cos_incident, lobe.ior), lobe.reflects);
}

// A beam narrows as it enters a denser medium, so refraction also scales radiance by 1 / ior².
fn dielectric_weight(lobe: DielectricLobe, is_refracted: bool) -> vec3f {
    return lobe.weight * select(vec3f(1.0), lobe.tint / (lobe.ior * lobe.ior), is_refracted);
}
