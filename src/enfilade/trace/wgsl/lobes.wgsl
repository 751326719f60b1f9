// The lobes that a BSDF is made of, but for the dielectric's. Each has a function that gives its value
// and its pdf for a pair of directions, and one that samples a direction. bsdf.wgsl has the conventions.

// #import shading/fresnel
// #import shading/ggx
// #import shading/sheen

struct BsdfSample {
    direction: vec3f,
    value: vec3f,  // BSDF × cosine
    pdf: f32,      // with which the direction is sampled
}

// ---- The diffuse lobe: Lambert's law. It is sampled by `sample_cosine_hemisphere`.

fn evaluate_diffuse(albedo: vec3f, wi: vec3f) -> BsdfSample {
    return BsdfSample(wi, albedo * wi.z / PI, cosine_hemisphere_pdf(wi));
}

// ---- The specular lobe: reflection from GGX microfacets. A clear coat is a second one.

struct SpecularLobe {
    fresnel: Fresnel,
    alpha: vec2f,  // along x and along y
}

fn evaluate_specular(lobe: SpecularLobe, wo: vec3f, wi: vec3f) -> BsdfSample {
    let reflectance = fresnel_schlick(dot(wo, unit(wo + wi)), lobe.fresnel);
    let value = reflectance * anisotropic_microfacets(lobe.alpha, wo, wi) * wi.z;
    return BsdfSample(wi, value, anisotropic_reflection_pdf(lobe.alpha, wo, wi));
}

fn sample_specular(lobe: SpecularLobe, wo: vec3f, u: vec2f) -> vec3f {
    return reflect(-wo, sample_anisotropic_normal(lobe.alpha, wo, u));
}

// ---- The sheen lobe. It is wide, and brightest near the horizon, so it is sampled uniformly.

struct SheenLobe {
    color: vec3f,
    roughness: f32,
}

fn evaluate_sheen(lobe: SheenLobe, wo: vec3f, wi: vec3f) -> BsdfSample {
    let value = lobe.color * sheen_brdf(lobe.roughness, wo.z, wi.z, unit(wo + wi).z) * wi.z;
    return BsdfSample(wi, value, cap_pdf(0.0));
}

fn sample_sheen(u: vec2f) -> vec3f {
    return sample_cap(u, 0.0);
}

// ---- The thin wall: a sheet whose two faces are so close that light leaves as it came, only blurred.
// glTF models that as a specular lobe, mirrored to the other side.

struct ThinWallLobe {
    tint: vec3f,  // the fraction that gets through
    alpha: f32,   // 0 if it is smooth
    kept: f32,    // the albedo of that specular lobe, by which it is divided so as to lose nothing
}

fn evaluate_thin_wall(lobe: ThinWallLobe, wo: vec3f, wi: vec3f) -> BsdfSample {
    return evaluate_specular(as_reflection(lobe), wo, vec3f(wi.xy, -wi.z));
}

fn sample_thin_wall(lobe: ThinWallLobe, wo: vec3f, u: vec2f) -> vec3f {
    return sample_specular(as_reflection(lobe), wo, u) * vec3f(1.0, 1.0, -1.0);
}

fn as_reflection(lobe: ThinWallLobe) -> SpecularLobe {
    let weight = lobe.tint / lobe.kept;
    return SpecularLobe(Fresnel(weight, weight), vec2f(lobe.alpha));
}
