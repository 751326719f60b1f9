// The light that a lamp sends to a point, before shadows.

const POINT = 0u;
const SUN = 1u;
const PANEL = 2u;  // a glowing object, as `live` approximates it

struct Lamp {
    position: vec3f,
    radius: f32,
    direction: vec3f,
    kind: f32,
    color: vec3f,
    falloff: f32,
    // POINT: the cosines at which its cone ends, and at which it is at full strength.
    // PANEL: the area that it shows from in front, from the side and from behind.
    shape: vec3f,
    shadows: f32,  // 0 for none, 1 for hard, 2 for soft
    first_map: vec4f,  // in `live`, where its shadow maps begin
}

@group(0) @binding(2) var<uniform> lamps: array<Lamp, LAMP_SLOTS>;

struct Incident {
    direction: vec3f,  // towards the lamp
    distance: f32,
    light: vec3f,      // what white paper that faced the lamp would show
}

fn incident(lamp: Lamp, kind: u32, point: vec3f) -> Incident {
    if kind == SUN {
        return Incident(-lamp.direction, 1e30, lamp.color);
    }
    let offset = lamp.position - point;
    let distance2 = max(dot(offset, offset), 1e-20);
    let distance = sqrt(distance2);
    let direction = offset / distance;
    let cosine = -dot(direction, lamp.direction);

    if kind == PANEL {
        // Treat it as a spheroid. This is exact for a ball, and on the axis of a disc.
        let along = select(lamp.shape.z, lamp.shape.x, cosine > 0.0);
        let area = length(vec2f(along * cosine, lamp.shape.y * sqrt(saturate(1.0 - cosine * cosine))));
        let share = area / (PI * distance2 + max(lamp.shape.x - lamp.shape.y, 0.0));
        return Incident(direction, distance, lamp.color * min(share, 1.0));
    }
    let inside = saturate((cosine - lamp.shape.x) / (lamp.shape.y - lamp.shape.x));
    let cone = inside * inside * (3.0 - 2.0 * inside);
    return Incident(direction, distance, lamp.color * cone / select(1.0, distance2, lamp.falloff > 0.0));
}
