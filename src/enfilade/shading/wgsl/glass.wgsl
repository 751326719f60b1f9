// Glass: a dielectric that reflects and refracts by Fresnel's equations, tints the light that
// enters it, and absorbs along the way. These are the parts that the renderers share.

// #import shading/fresnel

// The index of refraction beyond the surface over that on the viewer's side.
fn relative_ior(m: Material, s: Surface) -> f32 {
    return select(1.0 / m.ior, m.ior, s.front);
}

// Light is tinted once for each passage: through a solid, that is at the front face.
fn glass_tint(m: Material, s: Surface) -> vec3f {
    return select(vec3f(1.0), m.color, s.front || !is_solid(m));
}

// The Beer–Lambert law: the transmittance of a medium that absorbs so much for each metre, over a
// distance in render space.
fn beer_lambert(absorption: vec3f, distance: f32) -> vec3f {
    return select(vec3f(1.0), exp(-absorption * METRES * min(distance, 1e20)), HAS_ABSORPTION);
}

// The reflectance for a ray that goes straight on, unrefracted. It meets both faces as if from the
// thinner medium, or it could be trapped inside by total internal reflection.
fn unrefracted_reflectance(m: Material, s: Surface) -> f32 {
    return fresnel_dielectric(dot(s.normal, s.view), max(m.ior, 1.0 / m.ior));
}

// A point has no image in a perfect mirror, but glass without a glint looks dead. So lamps show
// in it as small disks, 25 times as bright as paper: that makes window glass's 4% show as 1.
fn glass_response(m: Material, s: Surface, to_light: vec3f) -> vec3f {
    let disk = smoothstep(0.994, 0.998, dot(reflect(-to_light, s.normal), s.view));
    return vec3f(select(0.0, 25.0 * disk * fresnel_dielectric(dot(s.normal, s.view), m.ior), s.front));
}
