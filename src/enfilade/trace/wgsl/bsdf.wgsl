// The BSDF (bidirectional scattering distribution function) says how a surface scatters light. The
// path tracer makes one of each hit's material with `bsdf_of`, then calls `evaluate_bsdf` for the
// direction of a light, and `sample_bsdf` for the direction in which to go on.
//
// A BSDF is a sum of *lobes*. A lobe has a value, a sampler, and that sampler's pdf over solid angle;
// lobes.wgsl and dielectric.wgsl have them. To add one, give it parameters in `Bsdf` and `bsdf_of`
// and a share in `with_probabilities`, and call it from `evaluate_bsdf` and `sample_bsdf`. Put it behind
// a HAS_ switch, to cost nothing unused.
//
// As in ggx.wgsl, `wo` points to the viewer and `wi` to the light, in a frame where the normal is
// +z. The viewer is always above. Every value includes the factor |cos θi|.

// #import trace/lobes
// #import trace/dielectric

// The lobes' parameters. Together they scatter no more light than arrives.
struct Bsdf {
    diffuse: vec3f,  // the diffuse lobe's albedo
    specular: SpecularLobe,
    mirror: vec3f,   // the mirror lobe's reflectance
    coat: SpecularLobe,
    coat_frame: mat3x3f,  // its z is the coat's own normal
    sheen: SheenLobe,
    thin_wall: ThinWallLobe,
    dielectric: DielectricLobe,
    probability: LobeProbabilities,
}

// With which `sample_bsdf` picks each lobe. They add up to 1.
struct LobeProbabilities {
    diffuse: f32,
    specular: f32,
    coat: f32,
    sheen: f32,
    thin_wall: f32,
    dielectric: f32,
    mirror: f32,
}

const HAS_SPECULAR_LOBE = HAS_PBR || HAS_SHININESS;
const HAS_DIELECTRIC_LOBE = HAS_GLASS || HAS_THICKNESS;

// `frame` is the shading frame, whose z is the surface's normal.
fn bsdf_of(material: Material, s: Surface, frame: mat3x3f) -> Bsdf {
    var m = material;
    m.color = min(m.color, vec3f(1.0));
    var b: Bsdf;
    b.specular.alpha = vec2f(1.0);
    if is_pbr(m) {
        return pbr_bsdf(m, s, frame);
    }
    if is_glass(m) {
        b.dielectric = DielectricLobe(1.0, relative_ior(m, s), frosting_alpha(m), glass_tint(m, s), true);
        b.probability.dielectric = 1.0;
        return b;
    }

    // The classic models can reflect more than arrives, so each lobe gets only what is left.
    b.mirror = saturate(specular_albedo(m, s));
    var highlight = vec3f(0.0);
    if HAS_SHININESS && m.shininess > 0.0 {
        // GGX peaks at 1 / (4 alpha²) times white paper, and Phong's highlight at 1.
        let alpha = max(phong_alpha(m), MIN_ALPHA);
        highlight = clamp(m.specular * min(4.0 * alpha * alpha, 1.0), vec3f(0.0), 1.0 - b.mirror);
        b.specular = SpecularLobe(Fresnel(highlight, highlight), vec2f(alpha));
    }
    b.diffuse = min(diffuse_albedo(m, s), 1.0 - b.mirror - highlight);
    return with_probabilities(b, highlight, vec3f(0.0), vec3f(0.0), 0.0);
}

// Each of glTF's layers is a lobe, with the weight that pbr_layers.wgsl gives it.
fn pbr_bsdf(m: Material, s: Surface, frame: mat3x3f) -> Bsdf {
    let layers = pbr_layers(m, s);
    var b: Bsdf;
    b.diffuse = layers.diffuse;
    b.specular = SpecularLobe(layers.specular.fresnel, specular_alpha(m));
    if HAS_CLEARCOAT {
        b.coat = SpecularLobe(layers.coat.fresnel, vec2f(pbr_alpha(m.clearcoat_roughness)));
        b.coat_frame = orthonormal_basis(facing(m.coat_normal, s.view) * frame);
    }
    b.sheen = SheenLobe(layers.sheen, m.sheen_roughness);

    // What is transmitted is refracted into a solid, or else crosses a thin wall.
    let alpha = frosting_alpha(m);
    let tint = glass_tint(m, s);
    if is_solid(m) {
        let reflects = can_trap_light(m, s);
        b.dielectric = DielectricLobe(layers.transmitted, relative_ior(m, s), alpha, tint, reflects);
    } else if HAS_TRANSMISSION {
        let kept = select(1.0, albedos_at(sqrt(alpha), dot(s.normal, s.view)).white, alpha > 0.0);
        b.thin_wall = ThinWallLobe(layers.transmitted * tint, alpha, kept);
    }
    let refracted = b.dielectric.weight * select(max_component(tint), 1.0, b.dielectric.reflects);
    return with_probabilities(b, layers.specular.albedo, layers.coat.albedo, layers.sheen_albedo, refracted);
}

fn frosting_alpha(m: Material) -> f32 {
    return select(0.0, ggx_alpha(transmission_roughness(m)), is_frosted(m));
}

// Near a silhouette, a shading normal can lean away from the viewer. This leans it back.
fn facing(normal: vec3f, view: vec3f) -> vec3f {
    return normalize(normal + max(0.002 - dot(normal, view), 0.0) * view);
}

// Each lobe is sampled in proportion to about its albedo. Those that it does not hold are given.
fn with_probabilities(given: Bsdf, specular: vec3f, coat: vec3f, sheen: vec3f, dielectric: f32) -> Bsdf {
    let thin_wall = max_component(given.thin_wall.tint);
    let opaque = saturate(1.0 - thin_wall - dielectric);
    let p = LobeProbabilities(
        max_component(given.diffuse), favoured(specular, opaque), favoured(coat, opaque),
        max_component(sheen), thin_wall, dielectric, max_component(given.mirror),
    );
    let total = p.diffuse + p.specular + p.coat + p.sheen + p.thin_wall + p.dielectric + p.mirror;
    let scale = 1.0 / max(total, 1e-30);
    var b = given;
    b.probability = LobeProbabilities(
        scale * p.diffuse, scale * p.specular, scale * p.coat, scale * p.sheen,
        scale * p.thin_wall, scale * p.dielectric, scale * p.mirror,
    );
    return b;
}

// A highlight holds little of the light but is bright where it falls, so it gets more than its share.
// Not so on glass, where that would make what shows through it noisy.
fn favoured(albedo: vec3f, opaque: f32) -> f32 {
    let reflectance = max(max_component(albedo), 0.0);
    return mix(reflectance, sqrt(reflectance), 0.5 * opaque);
}

// Whether a lobe that is not a delta takes light from below the surface.
fn transmits_widely(b: Bsdf) -> bool {
    return HAS_FROSTING && b.dielectric.alpha + b.thin_wall.alpha > 0.0;
}

// A delta BSDF, a perfect mirror or smooth glass, takes light from single directions. A sampled
// light never lies in one of those, so it is of no use to sample any.
fn is_delta(b: Bsdf) -> bool {
    let p = b.probability;
    return p.diffuse + p.specular + p.coat + p.sheen == 0.0 && !transmits_widely(b);
}

// With which `sample_bsdf` picks a delta lobe.
fn delta_probability(b: Bsdf) -> f32 {
    let p = b.probability;
    return p.mirror + select(p.dielectric + p.thin_wall, 0.0, transmits_widely(b));
}

// Whether it is matte enough to show a caustic.
fn receives_photons(b: Bsdf) -> bool {
    return b.probability.diffuse > 0.0 || (b.probability.specular > 0.0 && b.specular.alpha.x > 0.05);
}

// The value is the sum of the lobes' values, and the pdf the mixture of their pdfs.
fn evaluate_bsdf(b: Bsdf, wo: vec3f, wi: vec3f) -> BsdfSample {
    let p = b.probability;
    var sum = BsdfSample(wi, vec3f(0.0), 0.0);
    if wi.z > 0.0 {
        add_lobe(&sum, p.diffuse, evaluate_diffuse(b.diffuse, wi));
        if HAS_SPECULAR_LOBE {
            add_lobe(&sum, p.specular, evaluate_specular(b.specular, wo, wi));
        }
        if HAS_CLEARCOAT && p.coat > 0.0 && (wi * b.coat_frame).z > 0.0 {
            add_lobe(&sum, p.coat, evaluate_specular(b.coat, wo * b.coat_frame, wi * b.coat_frame));
        }
        if HAS_SHEEN && p.sheen > 0.0 {
            add_lobe(&sum, p.sheen, evaluate_sheen(b.sheen, wo, wi));
        }
    } else if HAS_TRANSMISSION && b.thin_wall.alpha > 0.0 {
        add_lobe(&sum, p.thin_wall, evaluate_thin_wall(b.thin_wall, wo, wi));
    }
    if HAS_DIELECTRIC_LOBE && is_rough_dielectric(b.dielectric) {
        add_lobe(&sum, p.dielectric, evaluate_dielectric(b.dielectric, wo, wi));
    }
    return sum;
}

fn add_lobe(sum: ptr<function, BsdfSample>, probability: f32, lobe: BsdfSample) {
    (*sum).value += lobe.value;
    (*sum).pdf += probability * lobe.pdf;
}

// `u.z` picks a lobe, and `u.xy` a direction from it. The value comes divided by the pdf, ready for the
// path's throughput. A delta lobe has no pdf, and gives 0 for it.
fn sample_bsdf(b: Bsdf, wo: vec3f, u: vec3f) -> BsdfSample {
    let p = b.probability;
    var rest = u.z;
    var wi: vec3f;
    var is_transmitted = false;
    if picks(&rest, p.mirror) {
        return BsdfSample(vec3f(-wo.xy, wo.z), b.mirror / p.mirror, 0.0);
    } else if HAS_DIELECTRIC_LOBE && picks(&rest, p.dielectric) {
        let sampled = sample_dielectric(b.dielectric, wo, vec3f(u.xy, rest / p.dielectric));
        wi = sampled.direction;
        is_transmitted = sampled.is_refracted;
        if !is_rough_dielectric(b.dielectric) {
            return BsdfSample(wi, dielectric_weight(b.dielectric, is_transmitted) / p.dielectric, 0.0);
        }
    } else if HAS_TRANSMISSION && picks(&rest, p.thin_wall) {
        if b.thin_wall.alpha == 0.0 {
            return BsdfSample(-wo, b.thin_wall.tint / p.thin_wall, 0.0);
        }
        wi = sample_thin_wall(b.thin_wall, wo, u.xy);
        is_transmitted = true;
    } else if HAS_CLEARCOAT && picks(&rest, p.coat) {
        let in_coat = sample_specular(b.coat, wo * b.coat_frame, u.xy);
        wi = b.coat_frame * in_coat * f32(in_coat.z > 0.0);
    } else if HAS_SHEEN && picks(&rest, p.sheen) {
        wi = sample_sheen(u.xy);
    } else if HAS_SPECULAR_LOBE && picks(&rest, p.specular) {
        wi = sample_specular(b.specular, wo, u.xy);
    } else {
        wi = sample_cosine_hemisphere(u.xy);
    }

    // Any lobe but a delta could have given this direction, so weigh it by them all. A steep microfacet
    // can send the ray to the wrong side of the surface; that sample is lost.
    let found = evaluate_bsdf(b, wo, wi);
    let is_valid = select(wi.z > 0.0, wi.z < 0.0, is_transmitted) && found.pdf > 0.0;
    return BsdfSample(wi, select(vec3f(0.0), found.value / found.pdf, is_valid), found.pdf);
}

// Whether the random number falls in the next lobe's share. If not, that share is taken off it.
fn picks(rest: ptr<function, f32>, probability: f32) -> bool {
    let is_picked = *rest < probability;
    *rest -= select(probability, 0.0, is_picked);
    return is_picked;
}
