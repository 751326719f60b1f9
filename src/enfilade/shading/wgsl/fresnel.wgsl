// Fresnel reflectance: the fraction of light that a smooth boundary reflects, from the cosine of
// the angle of incidence. It rises to 1 at grazing angles.

// What glass, paint and plastic, with an index of refraction of 1.5, reflect head on.
const DIELECTRIC_F0 = 0.04;

// Fresnel's equations for unpolarised light. `eta` is the index of refraction beyond the boundary
// over that on the incident side.
fn fresnel_dielectric(cos_incident: f32, eta: f32) -> f32 {
    // Snell's law gives the angle of the transmitted ray, if there is one.
    let cos_i = clamp(cos_incident, 1e-6, 1.0);
    let sin2_t = (1.0 - cos_i * cos_i) / (eta * eta);
    if sin2_t >= 1.0 {
        return 1.0;  // total internal reflection
    }
    let cos_t = sqrt(1.0 - sin2_t);
    // Average the powers of the two polarisations.
    let perpendicular = (cos_i - eta * cos_t) / (cos_i + eta * cos_t);
    let parallel = (eta * cos_i - cos_t) / (eta * cos_i + cos_t);
    return 0.5 * (perpendicular * perpendicular + parallel * parallel);
}

// Two reflectances, between which Schlick's approximation (1994) goes. It serves for metals too.
struct Fresnel {
    f0: vec3f,   // head on
    f90: vec3f,  // at a grazing angle
}

fn fresnel_schlick(cos_incident: f32, fresnel: Fresnel) -> vec3f {
    return mix(fresnel.f0, fresnel.f90, schlick_weight(cos_incident));
}

fn f0_of_ior(ior: f32) -> f32 {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return amplitude * amplitude;
}

fn schlick_weight(cos_incident: f32) -> f32 {
    let x = 1.0 - saturate(cos_incident);
    return (x * x) * (x * x) * x;
}
