// Glass: how much a boundary reflects, and what is left for the shadow.

// The index of refraction beyond the surface over that on the viewer's side.
fn relative_ior(m: Material, s: Surface) -> f32 {
    return select(1.0 / m.ior, m.ior, s.front);
}

// Fresnel's equations: the share of unpolarised light that a boundary reflects.
fn fresnel(cos_incident: f32, ior: f32) -> f32 {
    let c = clamp(cos_incident, 1e-6, 1.0);
    let sin2_refracted = (1.0 - c * c) / (ior * ior);
    if sin2_refracted >= 1.0 {
        return 1.0;  // total internal reflection
    }
    let t = sqrt(1.0 - sin2_refracted);
    let amplitudes = vec2f(c - ior * t, ior * c - t) / vec2f(c + ior * t, ior * c + t);
    return 0.5 * dot(amplitudes, amplitudes);
}

// A point has no image in a perfect mirror, but glass without a glint looks dead. So lamps show
// in it as small discs, 25 times as bright as paper: that makes window glass's 4% show as 1.
fn glint(m: Material, s: Surface, to_light: vec3f) -> f32 {
    let alignment = dot(reflect(-to_light, s.normal), s.view);
    let disc = smoothstep(0.994, 0.998, alignment);
    return select(0.0, 25.0 * disc * fresnel(dot(s.normal, s.view), m.ior), s.front);
}

// What a shadow ray keeps when it goes straight through the surface.
fn transparency(m: Material, s: Surface) -> vec3f {
    if is_glass(m) {
        let passed = 1.0 - fresnel(dot(s.normal, s.view), max(m.ior, 1.0 / m.ior));
        return passed * select(vec3f(1.0), m.color, s.front);
    }
    return vec3f(1.0 - m.opacity);
}
