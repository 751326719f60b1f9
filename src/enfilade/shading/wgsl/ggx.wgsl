// The GGX, or Trowbridge–Reitz, microfacet model. A rough surface is taken to be made of tiny
// mirrors, whose typical slope is `alpha`. All three renderers use these formulas.
//
// Directions are unit vectors in the shading frame, where the surface's normal is +z. As in pbrt,
// `wo` points to the viewer, `wi` to the light, and `wm` is a microfacet's normal. The z of each is
// the cosine of its angle θ from the surface's normal.

// #import shading/warps

// Squaring makes equal steps of roughness look about equal (Burley, 2012).
fn ggx_alpha(roughness: f32) -> f32 {
    return roughness * roughness;
}

// The normal distribution function D: the area of the microfacets that lean by the angle θ, per unit
// of solid angle and of surface (Trowbridge and Reitz, 1975; Walter et al., 2007). The sine is given
// too, since 1 − cos² θ has few digits left at the peak of a sharp highlight.
fn ggx_distribution(alpha: f32, cos_theta: f32, sin2_theta: f32) -> f32 {
    let root = sin2_theta + cos_theta * cos_theta * (alpha * alpha);
    return alpha * alpha / (PI * root * root);
}

// The area that the microfacets show to a direction, from in front and from behind, if none hid
// another. In terms of Smith's Λ (1967) it is cos θ (1 + 2Λ), which stays finite at grazing angles.
fn ggx_projected_area(alpha: f32, cos_theta: f32) -> f32 {
    return sqrt(mix(cos_theta * cos_theta, 1.0, alpha * alpha));
}

// Smith's masking function G₁ = 1 / (1 + Λ): the fraction of the microfacets that a direction sees.
fn smith_masking(alpha: f32, cos_theta: f32) -> f32 {
    return 2.0 * cos_theta / (cos_theta + ggx_projected_area(alpha, cos_theta));
}

// The visibility term V = G₂ / (4 cos θo cos θi), with which the Torrance–Sparrow BRDF (1967) is
// F D V. G₂ = 1 / (1 + Λo + Λi) is the fraction of the microfacets that both directions see: the
// height-correlated masking-shadowing function (Heitz, 2014).
fn smith_visibility(alpha: f32, cos_o: f32, cos_i: f32) -> f32 {
    return 0.5 / (cos_i * ggx_projected_area(alpha, cos_o) + cos_o * ggx_projected_area(alpha, cos_i));
}

// Samples the distribution of visible normals (VNDF): a microfacet, in proportion to its area as
// seen from `wo`. Stretched to an alpha of 1 the microfacets are a hemisphere, which mirrors `wo`
// uniformly into a spherical cap (Dupuy and Benyoub, 2023).
fn sample_visible_normal(alpha: f32, wo: vec3f, u: vec2f) -> vec3f {
    return sample_anisotropic_normal(vec2f(alpha), wo, u);
}

fn visible_normal_pdf(alpha: f32, wo: vec3f, wm: vec3f) -> f32 {
    let distribution = ggx_distribution(alpha, wm.z, dot(wm.xy, wm.xy));
    return distribution * smith_masking(alpha, wo.z) * max(dot(wo, wm), 0.0) / wo.z;
}

// The Jacobian that turns a pdf of normals into a pdf of the directions that they mirror `wo` to.
fn reflection_jacobian(wo: vec3f, wm: vec3f) -> f32 {
    return 1.0 / max(4.0 * dot(wo, wm), 1e-9);
}

// Samples D cos θm by inverting its CDF, but leaves out the steepest tenth of the microfacets. That
// long tail would speckle a picture of few samples, such as Whitted's tracer makes.
fn sample_truncated_ggx(alpha: vec2f, u: vec2f) -> vec3f {
    let cdf = 0.9 * u.x;
    let slope = alpha * sqrt(cdf / (1.0 - cdf)) * on_circle(u.y);
    return unit(vec3f(slope, 1.0));
}

// ---- Anisotropic GGX, as of brushed metal, has one alpha along x and another along y. It is the surface
// of alpha 1, stretched by those, so each formula above needs only a stretched direction (Heitz, 2014).

fn anisotropic_distribution(alpha: vec2f, wm: vec3f) -> f32 {
    let unstretched = vec3f(wm.xy / alpha, wm.z);
    let root = dot(unstretched, unstretched);
    return 1.0 / max(PI * alpha.x * alpha.y * root * root, 1e-30);
}

fn anisotropic_projected_area(alpha: vec2f, w: vec3f) -> f32 {
    return length(w * vec3f(alpha, 1.0));
}

// D V, for two directions above the surface.
fn anisotropic_microfacets(alpha: vec2f, wo: vec3f, wi: vec3f) -> f32 {
    let areas = wi.z * anisotropic_projected_area(alpha, wo) + wo.z * anisotropic_projected_area(alpha, wi);
    return anisotropic_distribution(alpha, unit(wo + wi)) * 0.5 / max(areas, 1e-12);
}

fn sample_anisotropic_normal(alpha: vec2f, wo: vec3f, u: vec2f) -> vec3f {
    let stretch = vec3f(alpha, 1.0);
    let stretched = unit(wo * stretch);
    return unit((sample_cap(u, -stretched.z) + stretched) * stretch);
}

// The pdf of `wo` mirrored in such a normal: D G₁ / (4 cos θo).
fn anisotropic_reflection_pdf(alpha: vec2f, wo: vec3f, wi: vec3f) -> f32 {
    let area = max(wo.z + anisotropic_projected_area(alpha, wo), 1e-12);
    return anisotropic_distribution(alpha, unit(wo + wi)) * 0.5 / area;
}
