// Pbr, glTF's material, as `live` and Whitted's tracer use it. They evaluate its lobes for each lamp.
// For the light from all round they take one blurred reflection, and weigh it by the lobe's albedo:
// the split-sum approximation (Brian Karis, 2013). pbr_layers.wgsl has the lobes' weights.

// #import shading/pbr_layers

// Below this roughness emitters show as reflections, and above it as highlights.
const MIRROR_LIKE = 0.2;

// `least_roughness` leaves out the highlights of lobes that are smoother than that.
fn pbr_response(m: Material, s: Surface, to_light: vec3f, least_roughness: f32) -> vec3f {
    let layers = pbr_layers(m, s);
    let half_vector = unit(to_light + s.view);
    let cos_m = dot(s.normal, half_vector);
    let cos_i = dot(s.normal, to_light);
    let cos_o = max(dot(s.normal, s.view), 1e-4);  // near a silhouette the normal can lean away
    let cos_d = dot(s.view, half_vector);

    // The specular lobe is F D V, over a Lambertian body.
    var microfacets = isotropic_microfacets(pbr_alpha(m.roughness), s.normal, s.view, to_light);
    if HAS_ANISOTROPY {
        let frame = specular_frame(m, s.normal);
        let wo = vec3f((s.view * frame).xy, cos_o);
        microfacets = anisotropic_microfacets(specular_alpha(m), wo, to_light * frame);
    }
    microfacets *= f32(m.roughness >= least_roughness);
    let specular = PI * microfacets * fresnel_schlick(cos_d, layers.specular.fresnel);
    var response = (specular + layers.diffuse) * cos_i;

    // Add the layers above it.
    if HAS_SHEEN {
        response += PI * layers.sheen * sheen_brdf(m.sheen_roughness, cos_o, cos_i, cos_m) * cos_i;
    }
    if HAS_CLEARCOAT && m.clearcoat_roughness >= least_roughness {
        let coat = isotropic_microfacets(pbr_alpha(m.clearcoat_roughness), m.coat_normal, s.view, to_light);
        let cosine = max(dot(m.coat_normal, to_light), 0.0);
        response += PI * coat * fresnel_schlick(cos_d, layers.coat.fresnel) * cosine;
    }
    return response;
}

// D V, from directions in any frame.
fn isotropic_microfacets(alpha: f32, normal: vec3f, view: vec3f, to_light: vec3f) -> f32 {
    let cos_m = dot(normal, unit(to_light + view));
    let visibility = smith_visibility(alpha, max(dot(normal, view), 1e-4), max(dot(normal, to_light), 0.0));
    return ggx_distribution(alpha, cos_m, saturate(1.0 - cos_m * cos_m)) * visibility;
}

// The fraction of `transmitted` that stays inside a solid, by Fresnel's equations.
fn trapped_fraction(m: Material, s: Surface) -> f32 {
    if !can_trap_light(m, s) {
        return 0.0;
    }
    return fresnel_dielectric(dot(s.normal, s.view), relative_ior(m, s));
}

// Brushed metal reflects as a bundle of thin cylinders does. One lookup comes near to that if its normal
// is bent towards the viewer, across the grooves (Stephen McAuley, 2015).
fn bent_normal(m: Material, s: Surface) -> vec3f {
    if !HAS_ANISOTROPY {
        return s.normal;
    }
    let groove = specular_frame(m, s.normal)[1];
    let of_cylinder = unit(s.view - dot(s.view, groove) * groove);
    let unbent = 1.0 - m.anisotropy * (1.0 - m.roughness);
    return unit(mix(of_cylinder, s.normal, (unbent * unbent) * (unbent * unbent)));
}

// A rough lobe's peak leans from the mirror direction towards the normal (Lagarde and de Rousiers, 2014).
fn dominant_direction(s: Surface, normal: vec3f, roughness: f32) -> vec3f {
    let alpha = ggx_alpha(roughness);
    return unit(mix(normal, mirror_direction(s, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// How much of a rough surface's reflection is so blurred that ambient light can stand in for it.
fn blurriness(m: Material) -> f32 {
    return select(0.0, smoothstep(0.35, 0.75, m.roughness), is_pbr(m));
}
