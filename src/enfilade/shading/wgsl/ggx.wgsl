// The GGX, or Trowbridge–Reitz, microfacet model. A rough surface is taken to be made of tiny
// mirrors, whose typical slope is `alpha`. All three renderers use these formulas.
//
// Directions are unit vectors in the shading frame, where the surface's normal is +z. As in pbrt,
// `wo` points to the viewer, `wi` to the light, and `wm` is a microfacet's normal.

// #import shading/warps

// Squaring makes equal steps of roughness look about equal (Burley, 2012).
fn ggx_alpha(roughness: f32) -> f32 {
    return roughness * roughness;
}

// The normal distribution function D: the area of the microfacets that face `wm`, per unit of solid
// angle and of surface (Trowbridge and Reitz, 1975; Walter et al., 2007).
fn ggx_distribution(alpha: f32, wm: vec3f) -> f32 {
    let root = dot(wm.xy, wm.xy) / alpha + wm.z * wm.z * alpha;
    return 1.0 / (PI * root * root);
}

// Smith's Λ (1967): the area of microfacets that others hide from `w`, over the area that shows.
fn smith_lambda(alpha: f32, w: vec3f) -> f32 {
    let tan2_theta = dot(w.xy, w.xy) / max(w.z * w.z, 1e-12);
    return 0.5 * (sqrt(1.0 + alpha * alpha * tan2_theta) - 1.0);
}

// The masking function G₁: the fraction of microfacets that can be seen from `w`.
fn smith_masking(alpha: f32, w: vec3f) -> f32 {
    return 1.0 / (1.0 + smith_lambda(alpha, w));
}

// The height-correlated masking-shadowing function G₂: the fraction seen from both (Heitz, 2014).
fn smith_masking_shadowing(alpha: f32, wo: vec3f, wi: vec3f) -> f32 {
    return 1.0 / (1.0 + smith_lambda(alpha, wo) + smith_lambda(alpha, wi));
}

// The Torrance–Sparrow BRDF (1967), D G₂ / (4 cos θo cos θi), times cos θi. The caller multiplies
// it by the Fresnel reflectance of `wm`, which is the half vector of the two directions.
fn ggx_reflection(alpha: f32, wo: vec3f, wi: vec3f, wm: vec3f) -> f32 {
    return ggx_distribution(alpha, wm) * smith_masking_shadowing(alpha, wo, wi) / (4.0 * wo.z);
}

// Samples the distribution of visible normals (VNDF): a microfacet, in proportion to its area as
// seen from `wo`. Stretched to an alpha of 1 the microfacets are a hemisphere, which mirrors `wo`
// uniformly into a spherical cap (Dupuy and Benyoub, 2023).
fn sample_visible_normal(alpha: f32, wo: vec3f, u: vec2f) -> vec3f {
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = unit(wo * stretch);
    return unit((sample_cap(u, -stretched.z) + stretched) * stretch);
}

fn visible_normal_pdf(alpha: f32, wo: vec3f, wm: vec3f) -> f32 {
    return ggx_distribution(alpha, wm) * smith_masking(alpha, wo) * max(dot(wo, wm), 0.0) / wo.z;
}

// The Jacobian that turns a pdf of normals into a pdf of the directions that they mirror `wo` to.
fn reflection_jacobian(wo: vec3f, wm: vec3f) -> f32 {
    return 1.0 / max(4.0 * dot(wo, wm), 1e-9);
}

// Samples D cos θm by inverting its CDF, but leaves out the steepest tenth of the microfacets. That
// long tail would speckle a picture of few samples, such as Whitted's tracer makes.
fn sample_truncated_ggx(alpha: f32, u: vec2f) -> vec3f {
    let cdf = 0.9 * u.x;
    let tan_theta = alpha * sqrt(cdf / (1.0 - cdf));
    return unit(vec3f(tan_theta * on_circle(u.y), 1.0));
}
