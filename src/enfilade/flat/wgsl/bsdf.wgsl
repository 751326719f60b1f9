// Sampling the BSDF: given a path and the surface that it has reached, the path as it leaves. A
// material has three lobes: specular reflection, specular transmission and diffuse reflection.
//
// In the plane a direction is told by the sine of its angle to the normal. That makes everything
// short: reflection keeps the sine, Snell's law divides it by the ratio of the indices, and a uniform
// sine is a cosine-weighted direction.
// #import shading/fresnel

// Roughness adds a normal deviate to the sine (Box and Muller, 1958), and folds it back at ±1. That
// conserves energy and is reciprocal.
fn roughen(sine: f32, roughness: f32, u: vec2f) -> f32 {
    if !HAS_ROUGHNESS {
        return sine;
    }
    let deviate = roughness * roughness * sqrt(-2.0 * log(1.0 - u.x)) * on_circle(u.y).x;
    return 1.0 - abs(4.0 * fract((sine + deviate + 1.0) / 4.0) - 2.0);
}

struct Lobe {
    is_transmission: bool,
    is_diffuse: bool,
    weight: f32,  // its fraction of the light, over the probability of choosing it
}

// What is neither reflected nor transmitted specularly is diffuse.
fn choose_lobe(reflected: f32, transmitted: f32, u: f32, is_deterministic: bool) -> Lobe {
    let fractions = vec3f(reflected, transmitted, saturate(1.0 - reflected - transmitted - 1e-6));
    // Light tracing draws a faint reflection as a line, which needs more paths than its fraction.
    var pmf = select(fractions, max(fractions, 0.15 * sign(fractions)), IS_LIGHT_TRACING);
    pmf = select(pmf, vec3f(fractions == vec3f(max_component(fractions))), is_deterministic);
    pmf /= pmf.x + pmf.y + pmf.z;
    let is_diffuse = pmf.z > 0.0 && u >= pmf.x + pmf.y;
    let is_transmission = pmf.y > 0.0 && !is_diffuse && u >= pmf.x;
    let weights = fractions / max(pmf, vec3f(1e-20));
    let weight = select(select(weights.x, weights.y, is_transmission), weights.z * f32(!is_deterministic), is_diffuse);
    return Lobe(is_transmission, is_diffuse, weight);
}

struct BsdfSample {
    path: PathState,
    is_diffuse: bool,
}

// A path that `is_deterministic` takes the likeliest lobe with no roughness, and ends if that is diffuse.
fn sample_bsdf(path: PathState, surface: SurfaceInteraction, u: BounceSample, is_deterministic: bool) -> BsdfSample {
    let material = material_of(surface.primitive);
    let normal = surface.at.normal;
    let tangent = left_of(normal);
    let roughness = material.roughness * f32(!is_deterministic);
    var sine = roughen(clamp(dot(path.ray.direction, tangent), -1.0, 1.0), roughness, random_pair(u.roughness_seed));

    // Split the refractive part of the material by Fresnel's equations, and choose a lobe.
    var eta = 1.0;  // the index beyond the surface, over that before it
    var reflectance = 0.0;
    var refractive = 0.0;
    let is_horizon = is_at_horizon(surface);
    if HAS_MEDIA {
        eta = ior_of(surface.next_medium) / ior_of(path.medium);
        reflectance = select(fresnel_dielectric(sqrt(saturate(1.0 - sine * sine)), eta), 0.0, is_horizon);
        refractive = min(material.refractivity, 1.0 - material.reflectivity) * f32(!is_opaque(surface.primitive));
    }
    let reflected = material.reflectivity + refractive * reflectance;
    var lobe = choose_lobe(reflected, refractive * (1.0 - reflectance), u.bsdf.x, is_deterministic);

    // Refract by Snell's law. Path tracing carries radiance, which in 2D is n times as high where the
    // index is n. Light tracing carries power, which is not, but from the horizon it is all that comes in.
    sine = select(sine, sine / eta, lobe.is_transmission && !is_horizon);
    lobe.weight *= select(1.0, select(1.0 / eta, select(1.0, eta, is_horizon), IS_LIGHT_TRACING), lobe.is_transmission);
    sine = select(roughen(sine, roughness, random_pair(u.roughness_seed + 1u)), 2.0 * u.bsdf.y - 1.0, lobe.is_diffuse);

    // Spawn the next ray, an epsilon off the surface. A mirrored ray keeps its cosine, which its sine
    // tells only roughly if it grazes.
    let side = select(normal, -normal, lobe.is_transmission);
    let is_mirrored = !lobe.is_transmission && !lobe.is_diffuse && roughness == 0.0;
    let cosine = select(sqrt(saturate(1.0 - sine * sine)), abs(dot(path.ray.direction, normal)), is_mirrored);
    let ray = Ray(surface.at.point + surface.at.epsilon * side, normalize(sine * tangent + cosine * side));
    let medium = select(path.medium, surface.next_medium, lobe.is_transmission);
    var next = PathState(ray, path.throughput * lobe.weight * at_wavelength(material.color), medium);

    // A surface that is hidden inside another medium does nothing.
    if HAS_MEDIA && surface.primitive == NONE {
        next = PathState(Ray(surface.at.point - surface.at.epsilon * normal, path.ray.direction), path.throughput, path.medium);
    }
    return BsdfSample(next, lobe.is_diffuse && surface.primitive != NONE);
}

// The same, with thin lenses and mirrors. A lens may lie on a mirror, and then light passes it twice.
fn leave_surface(arriving: PathState, surface: SurfaceInteraction, u: BounceSample, is_deterministic: bool) -> BsdfSample {
    var path = arriving;
    if HAS_THIN_LENSES {
        path = through_thin_lenses(path, surface.at.point);
        let mirror = thin_mirror_at(surface.at.point);
        if mirror != NONE {
            path = through_thin_lenses(bend(path, thin_lens(mirror), surface.at.point), surface.at.point);
        }
        if surface.is_thin_lens || mirror != NONE {
            path.ray.origin = surface.at.point + surface.at.epsilon * surface.at.normal;
            return BsdfSample(path, false);
        }
    }
    var scattered = sample_bsdf(path, surface, u, is_deterministic);
    if HAS_THIN_LENSES && !scattered.is_diffuse && dot(scattered.path.ray.direction, surface.at.normal) > 0.0 {
        scattered.path = through_thin_lenses(scattered.path, surface.at.point);
    }
    return scattered;
}
