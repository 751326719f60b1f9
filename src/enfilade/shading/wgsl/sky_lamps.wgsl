// How a surface reflects a sky lamp: a sun that was taken out of a panorama, by scene/sky_lamps.py.
//
// Its light must be counted once. A lobe that is sharper than SHARP_ROUGHNESS shows the lamp's image in
// the panorama, and has no highlight. Any other has a highlight, and reflects the panorama without it.

// #import shading/gouraud
// #import shading/lights

// A small highlight would speckle a rough reflection of it. For such a ray the lamps are this wide at least.
var<private> least_sky_lamp_radius: f32;

fn is_sky_lamp(lamp: Lamp) -> bool {
    return HAS_SKY_LAMPS && (HAS_ONLY_SKY_LAMPS || (is_sun(lamp) && lamp.profile.z > 0.0));
}

fn is_blurred(roughness: f32) -> bool {
    return roughness >= SHARP_ROUGHNESS;
}

// The radiance that the surface reflects to the viewer from a point, spot or directional light.
fn reflected_lamp_light(lamp: Lamp, m: Material, s: Surface, incident: IncidentLight) -> vec3f {
    if is_gouraud(m, s) {
        return gouraud_light(lamp, m, s);
    }
    if !is_sky_lamp(lamp) || !(is_pbr(m) || is_glass(m)) {
        return reflected_light(m, s, incident);
    }
    let disk = SkyDisk(incident.direction, max(lamp.radius, least_sky_lamp_radius));
    if is_glass(m) {
        let lobe = disk_highlight(disk, s, orthonormal_basis(s.normal), vec2f(pbr_alpha(m.roughness)));
        let shows = is_blurred(m.roughness) && s.front;
        return incident.light * select(0.0, lobe.strength * fresnel_dielectric(lobe.cos_d, m.ior), shows);
    }

    // Start with the body and the sheen: no lobe is as rough as 2. Then add the highlights.
    var response = vec3f(0.0);
    if dot(s.normal, incident.direction) > 0.0 {
        response = pbr_response(m, s, incident.direction, 2.0);
    }
    let layers = pbr_layers(m, s);
    let base = disk_highlight(disk, s, specular_frame(m, s.normal), specular_alpha(m));
    if is_blurred(m.roughness) {
        response += base.strength * fresnel_schlick(base.cos_d, layers.specular.fresnel);
    }
    if HAS_CLEARCOAT && is_blurred(m.clearcoat_roughness) {
        let alpha = vec2f(pbr_alpha(m.clearcoat_roughness));
        let coat = disk_highlight(disk, s, orthonormal_basis(m.coat_normal), alpha);
        response += coat.strength * fresnel_schlick(coat.cos_d, layers.coat.fresnel);
    }
    return incident.light * response;
}

struct SkyDisk {
    direction: vec3f,
    radius: f32,  // in radians
}

struct Highlight {
    strength: f32,  // π D V × cosine
    cos_d: f32,     // at which to take Fresnel's reflectance
}

// A GGX lobe's response to a disk, by the representative point method (Brian Karis, 2013): it is lit from
// the point of the disk that is nearest to the mirror direction, and dimmed by as much as that widens it.
fn disk_highlight(disk: SkyDisk, s: Surface, frame: mat3x3f, alpha: vec2f) -> Highlight {
    // A lobe that is as wide as the sky cannot be widened.
    let width = sqrt(alpha.x * alpha.y);
    let radius = disk.radius * (1.0 - width);
    let offset = mirror_direction(s, frame[2]) - disk.direction;
    let wi = unit(disk.direction + offset * min(radius / max(length(offset), 1e-9), 1.0)) * frame;
    let wo = vec3f((s.view * frame).xy, max(dot(s.view, frame[2]), 1e-4));
    let cos_d = dot(wo, unit(wo + wi));

    // By Steiner's formula its solid angle grows by its perimeter × the radius, and by the disk's area.
    let area = width * width * cos_d;
    let widened = area + PI / 8.0 * radius * width * (1.0 + cos_d) + radius * radius / 4.0;
    let strength = PI * anisotropic_microfacets(alpha, wo, wi) * wi.z * area / max(widened, 1e-20);
    return Highlight(select(0.0, strength, wi.z > 0.0), cos_d);
}
