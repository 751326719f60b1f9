// How glTF's material shares light out among its layers. From the top down they are a clear coat, the
// sheen of cloth, a specular reflection, and a body that scatters light or lets it through.
//
// Each layer reflects its directional albedo and passes the rest down, which is called albedo scaling.
// So however they are combined, a white material reflects all that arrives, and never more. All three
// renderers start from these weights: pbr.wgsl for `live` and `whitted`, and bsdf.wgsl for `path`.

// #import shading/fresnel
// #import shading/ggx
// #import shading/albedo_table
// #import shading/sheen
// #import shading/iridescence

// The least alpha. Without it the highlight of a point light would shrink to nothing.
const MIN_ALPHA = 0.004;

// A GGX lobe. What its microfacets reflect is already dimmed by the layers above.
struct SpecularLayer {
    fresnel: Fresnel,
    albedo: vec3f,
}

struct PbrLayers {
    coat: SpecularLayer,
    sheen: vec3f,  // the factor of `sheen_brdf`
    sheen_albedo: vec3f,
    specular: SpecularLayer,
    diffuse: vec3f,    // the body's albedo
    transmitted: f32,  // the fraction that goes through it, before any tint
}

fn pbr_layers(m: Material, s: Surface) -> PbrLayers {
    let cos_o = saturate(dot(s.normal, s.view));
    var layers: PbrLayers;
    var remaining = 1.0;

    // The clear coat is a colourless dielectric, with a roughness and a normal of its own.
    if HAS_CLEARCOAT {
        layers.coat = coat_layer(m, s);
        remaining -= layers.coat.albedo.x;
    }

    // A smooth sheen's formula can reflect more than arrives at a grazing angle, so it is held to 1.
    if HAS_SHEEN {
        let albedo = albedos_at(m.sheen_roughness, cos_o).sheen;
        layers.sheen = remaining * m.sheen / max(albedo, 1.0);
        layers.sheen_albedo = layers.sheen * albedo;
        remaining -= max_component(layers.sheen_albedo);
    }

    // The rest falls on a mixture of metal, which reflects its own colour, and a dielectric. Where light
    // can be trapped by total internal reflection, the part that transmits is left to Fresnel's equations.
    let albedos = specular_albedos(m, s);
    let metal = specular_layer(under_film(Fresnel(min(m.color, vec3f(1.0)), vec3f(1.0)), m, cos_o), albedos);
    let dielectric = specular_layer(under_film(dielectric_fresnel(m), m, cos_o), albedos);
    let bare = select(0.0, m.transmission, can_trap_light(m, s));
    let not_metal = remaining * (1.0 - m.metallic);
    layers.specular = weighted_sum(metal, remaining * m.metallic, dielectric, not_metal * (1.0 - bare));

    // What the dielectric does not reflect enters its body.
    let entering = not_metal * saturate(1.0 - max_component(dielectric.albedo));
    layers.diffuse = entering * (1.0 - m.transmission) * m.color;
    layers.transmitted = select(entering, not_metal, can_trap_light(m, s)) * m.transmission;
    return layers;
}

// Whether the viewer is on the denser side of a solid's surface.
fn can_trap_light(m: Material, s: Surface) -> bool {
    return HAS_TRANSMISSION && is_solid(m) && relative_ior(m, s) < 1.0;
}

fn pbr_alpha(roughness: f32) -> f32 {
    return max(ggx_alpha(roughness), MIN_ALPHA);
}

// Anisotropy makes the surface rougher along one direction: the x of `specular_frame`.
fn specular_alpha(m: Material) -> vec2f {
    let alpha = pbr_alpha(m.roughness);
    return vec2f(mix(alpha, 1.0, m.anisotropy * m.anisotropy), alpha);
}

fn specular_frame(m: Material, normal: vec3f) -> mat3x3f {
    let across = cross(normal, m.anisotropy_direction);
    if !HAS_ANISOTROPY || dot(across, across) < 1e-4 {  // a mesh with no uvs has no direction
        return orthonormal_basis(normal);
    }
    return mat3x3f(cross(normalize(across), normal), normalize(across), normal);
}

fn specular_albedos(m: Material, s: Surface) -> Albedos {
    let roughness = sqrt(pbr_alpha(m.roughness));
    if HAS_ANISOTROPY {
        return anisotropic_albedos_at(roughness, m.anisotropy, s.view * specular_frame(m, s.normal));
    }
    return albedos_at(roughness, dot(s.normal, s.view));
}

fn coat_layer(m: Material, s: Surface) -> SpecularLayer {
    let albedos = albedos_at(sqrt(pbr_alpha(m.clearcoat_roughness)), dot(m.coat_normal, s.view));
    return specular_layer(Fresnel(vec3f(m.clearcoat * DIELECTRIC_F0), vec3f(m.clearcoat)), albedos);
}

fn dielectric_fresnel(m: Material) -> Fresnel {
    let f0 = min(f0_of_ior(m.ior) * m.specular_color, vec3f(1.0));
    return Fresnel(f0 * m.specular_weight, vec3f(max_component(m.specular_weight)));
}

// A film's colour is worked out once, for the angle of view, and all the microfacets take that.
fn under_film(base: Fresnel, m: Material, cos_o: f32) -> Fresnel {
    if !HAS_IRIDESCENCE {
        return base;
    }
    let film = thin_film_reflectance(cos_o, m.iridescence_ior, m.iridescence_thickness, base.f0);
    return Fresnel(mix(base.f0, film, m.iridescence), mix(base.f90, film, m.iridescence));
}

// GGX loses the light that meets a second microfacet: two thirds of it, at a roughness of 1. So the lobe
// is scaled up to give that back, as tinted by the second reflection (Emmanuel Turquin, 2019).
fn specular_layer(fresnel: Fresnel, albedos: Albedos) -> SpecularLayer {
    let gain = 1.0 + fresnel.f0 * (1.0 / albedos.white - 1.0);
    let albedo = fresnel.f0 * (albedos.white - albedos.grazing) + fresnel.f90 * albedos.grazing;
    return SpecularLayer(Fresnel(gain * fresnel.f0, gain * fresnel.f90), gain * albedo);
}

fn weighted_sum(a: SpecularLayer, of_a: f32, b: SpecularLayer, of_b: f32) -> SpecularLayer {
    let f0 = of_a * a.fresnel.f0 + of_b * b.fresnel.f0;
    let f90 = of_a * a.fresnel.f90 + of_b * b.fresnel.f90;
    return SpecularLayer(Fresnel(f0, f90), of_a * a.albedo + of_b * b.albedo);
}

// A thin wall bends light in and out again, so it blurs as its microfacets do: unless its index is near 1.
fn transmission_roughness(m: Material) -> f32 {
    return m.roughness * select(sqrt(saturate(2.0 * m.ior - 2.0)), 1.0, is_solid(m));
}
