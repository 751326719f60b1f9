// Lamps: the light that one sends to a point, before shadows. Point, spot and directional lights are
// the *punctual* lights, which shine from one direction. `live` also treats emitters as lamps, with
// an analytic approximation of an area light. lights.py packs the struct.

const POINT = 0u;  // or a spot light, which is a point light with a cone
const SUN = 1u;
const AREA = 2u;

const SOFT_SHADOWS = 2.0;
const BAKED_SHADOWS = 3.0;  // only while light is being baked: its own is to be a part of that

struct Lamp {
    position: vec3f,
    radius: f32,       // for a sun, the tangent of its angular radius
    direction: vec3f,  // in which it shines
    kind: f32,
    color: vec3f,
    falloff: f32,      // 1 if it follows the inverse-square law
    // How its light depends on the direction. POINT: the cosines of its outer and inner cones, and
    // then 1 / range². AREA: its projected area from in front, from the side and from behind.
    // SUN: the last is 1 if it was taken from a panorama; see sky_lamps.wgsl.
    profile: vec3f,
    shadows: f32,      // 0 for none, 1 for hard ones, or one of those two
    half_u: vec3f,     // AREA: from its centre to the middles of two edges
    first_map: f32,    // in `live`, the layer of its first shadow map
    half_v: vec3f,
}

@group(0) @binding(2) var<uniform> lamps: array<Lamp, LAMP_SLOTS>;

fn is_sun(lamp: Lamp) -> bool {
    return u32(lamp.kind) == SUN;
}

fn punctual_light(lamp: Lamp, is_directional: bool, point: vec3f) -> IncidentLight {
    if is_directional {
        return IncidentLight(-lamp.direction, lamp.color);
    }
    let to_lamp = lamp.position - point;
    let distance2 = max(dot(to_lamp, to_lamp), 1e-20);
    let direction = to_lamp * inverseSqrt(distance2);
    let cone = smoothstep(lamp.profile.x, lamp.profile.y, -dot(direction, lamp.direction));
    // The window that glTF recommends takes the light smoothly to zero at its range.
    let share_of_range2 = distance2 * lamp.profile.z;
    let window = saturate(1.0 - share_of_range2 * share_of_range2);
    let attenuation = cone * window / select(1.0, distance2, lamp.falloff > 0.0);
    return IncidentLight(direction, lamp.color * attenuation);
}

// For soft shadows a punctual light is a disk that faces the point. This is the vector to the place
// `on_disk` of it; for a sun, only its direction counts. `direction` is that of the incident light.
fn vector_to_lamp(lamp: Lamp, origin: vec3f, direction: vec3f, on_disk: vec2f) -> vec3f {
    let to_center = select(lamp.position - origin, direction, is_sun(lamp));
    return to_center + orthonormal_basis(direction) * vec3f(lamp.radius * on_disk, 0.0);
}

fn area_light(lamp: Lamp, point: vec3f, normal: vec3f) -> IncidentLight {
    // The light comes mostly from the part that is nearest, and that the surface faces.
    let ahead = point + 0.6 * distance(representative_point(lamp, point), point) * normal;
    let to_lamp = representative_point(lamp, ahead) - point;
    let distance2 = max(dot(to_lamp, to_lamp), 1e-20);
    let direction = to_lamp * inverseSqrt(distance2);

    // Find its projected area, as if it were a spheroid.
    let cosine = -dot(direction, lamp.direction);
    let sine = sqrt(saturate(1.0 - cosine * cosine));
    let head_on = select(lamp.profile.z, lamp.profile.x, cosine > 0.0);
    let area = length(vec2f(head_on * cosine, lamp.profile.y * sine));

    // The form factor is exact for a ball, and close in front of a sheet or a tube.
    let padded2 = distance2 + 4.0 / PI * half_sizes2(lamp);
    let form_factor = area / (PI * sqrt(padded2.x) * sqrt(padded2.y));
    return IncidentLight(direction, lamp.color * min(form_factor, 1.0));
}

// The one point of an area light that stands for all of it: from afar its centre, and from close
// by the nearest.
fn representative_point(lamp: Lamp, point: vec3f) -> vec3f {
    let axes = mat2x3f(lamp.half_u, lamp.half_v);
    let sizes2 = half_sizes2(lamp) + 1e-30;
    let nearest = clamp((point - lamp.position) * axes / sizes2, vec2f(-1.0), vec2f(1.0));
    let gap = point - lamp.position - axes * nearest;
    return lamp.position + axes * (nearest * sizes2 / (sizes2 + 2.0 * dot(gap, gap)));
}

fn half_sizes2(lamp: Lamp) -> vec2f {
    return vec2f(dot(lamp.half_u, lamp.half_u), dot(lamp.half_v, lamp.half_v));
}
