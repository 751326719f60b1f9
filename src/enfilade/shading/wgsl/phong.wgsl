// The classic empirical models: Lambert's cosine law, plus a highlight that is a power of a cosine.
// A Diffuse material is the case with no highlight.

fn phong_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    return m.color * dot(s.normal, to_light) + m.specular * phong_highlight(m, s, to_light);
}

// Phong (1975) compares the mirrored light with the view. Blinn (1977) compares the normal with the
// half vector, which lies between the light and the view.
fn phong_highlight(m: Material, s: Surface, to_light: vec3f) -> f32 {
    if !HAS_SHININESS || m.shininess <= 0.0 {
        return 0.0;
    }
    var cosine = dot(reflect(-to_light, s.normal), s.view);
    if HAS_BLINN_PHONG && m.model == BLINN_PHONG {
        cosine = dot(s.normal, unit(to_light + s.view));
    }
    return select(0.0, pow(max(cosine, 1e-20), m.shininess), cosine > 0.0);
}

// The alpha of the microfacets whose highlight is as wide (Walter et al., 2007). The half vector
// turns half as fast as the mirror direction, so Phong's exponent counts four times.
fn phong_alpha(m: Material) -> f32 {
    let exponent = m.shininess * select(4.0, 1.0, m.model == BLINN_PHONG);
    return sqrt(2.0 / (exponent + 2.0));
}
