// Pbr: the microfacet model of glTF 2.0, appendix B.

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
