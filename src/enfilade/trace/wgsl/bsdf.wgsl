// How a surface scatters light, for the path tracer: each sampler beside its pdf.
//
// Directions point away from the surface, in a frame where its normal is +z and the viewer is above.

// A material as a sum of lobes that together give out no more light than they get.
struct Bsdf {
    diffuse: vec3f,
    specular: vec3f,   // what the microfacets reflect head on
    mirror: vec3f,
    tint: vec3f,    // of the light that enters glass
    alpha: f32,     // the slope of a typical microfacet
    is_coated: bool,  // whether the specular follows Fresnel, and the diffuse lobe gets what it leaves
    ior: f32,       // of glass: beyond the surface over that on the viewer's side; otherwise 0
}

fn bsdf_of(m: Material, s: Surface) -> Bsdf {
    var b: Bsdf;
    let color = min(m.color, vec3f(1.0));
    if is_glass(m) {
        b.ior = relative_ior(m, s);
        b.tint = select(vec3f(1.0), color, s.front);
        b.alpha = select(0.0, m.roughness * m.roughness, is_frosted(m));
    } else if is_pbr(m) {
        b.diffuse = color * (1.0 - m.metallic);
        b.specular = mix(vec3f(0.04), color, m.metallic);
        b.alpha = microfacet_alpha(m);
        b.is_coated = true;
    } else {
        b.mirror = saturate(select(m.reflectivity, color, m.model == MIRROR));
        b.alpha = 1.0;
        if HAS_HIGHLIGHT && m.shininess > 0.0 {
            // The microfacets whose highlight is as wide and as bright as Phong's (Walter, 2007).
            let exponent = m.shininess * select(4.0, 1.0, m.model == BLINN_PHONG);
            b.alpha = max(sqrt(2.0 / (exponent + 2.0)), 0.004);
            b.specular = clamp(m.specular * min(4.0 * b.alpha * b.alpha, 1.0), vec3f(0.0), 1.0 - b.mirror);
        }
        b.diffuse = select(vec3f(0.0), min(color, 1.0 - b.mirror - b.specular), takes_light(m));
    }
    return b;
}

// A perfect mirror or lens takes light from single directions, which no source is ever picked in.
fn is_delta(b: Bsdf) -> bool {
    return select(!b.is_coated && largest(b.diffuse + b.specular) == 0.0, b.alpha == 0.0, b.ior > 0.0);
}

struct BsdfSample {
    direction: vec3f,
    value: vec3f,  // the BSDF times the cosine; after sampling, over the pdf too
    pdf: f32,  // with which `sample_bsdf` picks the direction; 0 for a perfect mirror or lens
}

fn evaluate_bsdf(b: Bsdf, view: vec3f, light: vec3f) -> BsdfSample {
    if HAS_GLASS && b.ior > 0.0 {
        return evaluate_glass(b, view, light);
    }
    let chances = lobe_chances(b, view);
    var diffuse = b.diffuse * light.z / PI;
    var specular = vec3f(0.0);
    var pdf = chances.x * cosine_pdf(light);
    if HAS_PBR || HAS_HIGHLIGHT {
        let facet = unit(view + light);
        var reflected = b.specular;
        if b.is_coated {
            reflected = mix(b.specular, vec3f(1.0), fifth_power(1.0 - saturate(dot(view, facet))));
            // What passes the coat, both ways (Kelemen and Szirmay-Kalos, 2001).
            let coat = coat_albedo(b.alpha, vec2f(view.z, light.z));
            diffuse *= (1.0 - coat.x) * (1.0 - coat.y) / (1.0 - coat.z);
        }
        let by_specular = facet_pdf(b.alpha, view, facet) / max(4.0 * dot(view, facet), 1e-9);
        let hidden = vec2f(hidden_area(b.alpha, view), hidden_area(b.alpha, light));
        specular = reflected * by_specular * (1.0 + hidden.x) / (1.0 + hidden.x + hidden.y);
        pdf += chances.y * by_specular;
    }
    let is_above = light.z > 0.0;
    return BsdfSample(light, select(vec3f(0.0), diffuse + specular, is_above), select(0.0, pdf, is_above));
}

// `u.xy` picks a direction, and `u.z` a lobe.
fn sample_bsdf(b: Bsdf, view: vec3f, u: vec3f) -> BsdfSample {
    let chances = lobe_chances(b, view);
    var facet = vec3f(0.0, 0.0, 1.0);
    if HAS_PBR || HAS_HIGHLIGHT || HAS_ROUGH_GLASS {
        facet = select(facet, sample_facet(b.alpha, view, u.xy), b.alpha > 0.0);
    }
    var light = select(reflect(-view, facet), sample_cosine(u.xy), u.z < chances.x);
    var perfect = b.mirror / max(chances.z, 1e-30);
    var is_single = chances.z > 0.0 && u.z >= chances.x + chances.y;
    light = select(light, view * vec3f(-1.0, -1.0, 1.0), is_single);
    var is_lost = false;

    if HAS_GLASS && b.ior > 0.0 {
        let passes = u.z >= fresnel(dot(view, facet), b.ior);
        light = select(reflect(-view, facet), refract(-view, facet, 1.0 / b.ior), passes);
        // A beam narrows as it enters a denser medium, and so is brighter there.
        perfect = select(vec3f(1.0), b.tint / (b.ior * b.ior), passes);
        is_single = b.alpha == 0.0;
        is_lost = passes != (light.z < 0.0);
    }
    let found = evaluate_bsdf(b, view, light);
    let value = select(found.value / max(found.pdf, 1e-30), perfect, is_single);
    return BsdfSample(light, select(value, vec3f(0.0), is_lost), select(found.pdf, 0.0, is_single));
}

// Of the diffuse lobe, the specular and the mirror: in proportion to about what each reflects.
fn lobe_chances(b: Bsdf, view: vec3f) -> vec3f {
    let grazing = select(0.0, fifth_power(1.0 - view.z) / (1.0 + 10.0 * b.alpha), b.is_coated);
    let specular = mix(largest(b.specular), 1.0, grazing);
    // A highlight is dim in all but bright where it falls, so it gets more than its share.
    let shares = vec3f(largest(b.diffuse), sqrt(specular) * 0.5 + specular * 0.5, largest(b.mirror));
    return shares / max(shares.x + shares.y + shares.z, 1e-30);
}

fn fifth_power(x: f32) -> f32 {
    return (x * x) * (x * x) * x;
}

// What a plastic's coat reflects at two cosines, and on average. It is our fit to the integral of
// the specular lobe, from above, so that a white plastic never gives out more than it gets.
fn coat_albedo(alpha: f32, cosines: vec2f) -> vec3f {
    let head_on = 0.0402 - alpha * (0.0021 + 0.0205 * alpha);
    let rise = 0.9598 / (1.0 + alpha * (9.67 + 4.733 * alpha));
    let power = 5.0 - alpha * (226.35 - 75.71 * alpha) / (1.0 + 171.34 * alpha);
    let curves = pow(max(1.0 - cosines, vec2f(1e-9)), vec2f(power));
    return head_on + rise * vec3f(curves, 2.0 / ((power + 1.0) * (power + 2.0)));
}

// Malley's method: points spread evenly over a disc, lifted to the hemisphere above it.
fn sample_cosine(u: vec2f) -> vec3f {
    return vec3f(sample_disk(u), sqrt(1.0 - u.x));
}

fn cosine_pdf(direction: vec3f) -> f32 {
    return max(direction.z, 0.0) / PI;
}

// A GGX microfacet, in proportion to how much of it the viewer sees. Stretched to a roughness of 1
// the facets are a hemisphere, which mirrors the view evenly into a cap (Dupuy and Benyoub, 2023).
fn sample_facet(alpha: f32, view: vec3f, u: vec2f) -> vec3f {
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = unit(view * stretch);
    return unit((sample_cap(u, -stretched.z) + stretched) * stretch);
}

fn facet_pdf(alpha: f32, view: vec3f, facet: vec3f) -> f32 {
    let spread = dot(facet.xy, facet.xy) / alpha + facet.z * facet.z * alpha;
    let facets = 1.0 / (PI * spread * spread);
    return facets * max(dot(view, facet), 0.0) / (view.z * (1.0 + hidden_area(alpha, view)));
}

// Smith's Λ: the area of facets that others hide from a direction, over that which shows.
fn hidden_area(alpha: f32, direction: vec3f) -> f32 {
    let tan2 = dot(direction.xy, direction.xy) / max(direction.z * direction.z, 1e-12);
    return 0.5 * (sqrt(1.0 + alpha * alpha * tan2) - 1.0);
}

// Rough glass (Walter, Marschner, Li and Torrance, 2007).
fn evaluate_glass(b: Bsdf, view: vec3f, light: vec3f) -> BsdfSample {
    var found = BsdfSample(light, vec3f(0.0), 0.0);
    if HAS_ROUGH_GLASS && b.alpha > 0.0 {
        let passes = light.z < 0.0;
        // The one facet that sends the view this way.
        let sum = view + light * select(1.0, b.ior, passes);
        let facet = unit(sum) * sign(sum.z);
        let cosines = vec2f(dot(view, facet), dot(light, facet));
        let reflected = fresnel(cosines.x, b.ior);
        // Directions spread out from it by this factor.
        let by_passing = (1.0 - reflected) * b.ior * b.ior * -cosines.y / max(dot(sum, sum), 1e-12);
        let by_mirroring = reflected / max(4.0 * cosines.x, 1e-9);
        let spreading = max(select(by_mirroring, by_passing, passes), 0.0);
        found.pdf = facet_pdf(b.alpha, view, facet) * spreading;
        let kept = select(vec3f(1.0), b.tint / (b.ior * b.ior), passes);
        found.value = kept * found.pdf / (1.0 + hidden_area(b.alpha, light));
    }
    return found;
}
