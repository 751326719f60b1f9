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
    across: vec3f,  // from the centre of a PANEL to its edges
    first_map: f32,  // in `live`, where its shadow maps begin
    along: vec3f,
}

@group(0) @binding(2) var<uniform> lamps: array<Lamp, LAMP_SLOTS>;

struct Incident {
    direction: vec3f,  // towards the lamp
    light: vec3f,      // what white paper that faced the lamp would show
}

// The middle of the part of a panel that lights a point: from afar its centre, and from close by
// the part that is nearest.
fn on_panel(lamp: Lamp, point: vec3f) -> vec3f {
    let spans = mat2x3f(lamp.across, lamp.along);
    let sizes2 = vec2f(dot(spans[0], spans[0]), dot(spans[1], spans[1])) + 1e-30;
    let nearest = clamp((point - lamp.position) * spans / sizes2, vec2f(-1.0), vec2f(1.0));
    let gap = point - lamp.position - spans * nearest;
    return lamp.position + spans * (nearest * sizes2 / (sizes2 + 2.0 * dot(gap, gap)));
}

fn incident(lamp: Lamp, kind: u32, s: Surface) -> Incident {
    if kind == SUN {
        return Incident(-lamp.direction, lamp.color);
    }
    var offset = lamp.position - s.position;
    if kind == PANEL {
        // The light comes mostly from the part that is nearest, and that the surface faces.
        let nearest = on_panel(lamp, s.position);
        let ahead = s.position + 0.6 * distance(nearest, s.position) * s.normal;
        offset = on_panel(lamp, ahead) - s.position;
    }
    let distance2 = max(dot(offset, offset), 1e-20);
    let direction = offset * inverseSqrt(distance2);
    let cosine = -dot(direction, lamp.direction);

    if kind == PANEL {
        // Treat it as a spheroid. This is exact for a ball, and close in front of a sheet or a tube.
        let along = select(lamp.shape.z, lamp.shape.x, cosine > 0.0);
        let sine = sqrt(saturate(1.0 - cosine * cosine));
        let area = length(vec2f(along * cosine, lamp.shape.y * sine));
        let sizes2 = vec2f(dot(lamp.across, lamp.across), dot(lamp.along, lamp.along));
        let spreads = distance2 + 4.0 / PI * sizes2;
        let share = area / (PI * sqrt(spreads.x) * sqrt(spreads.y));
        return Incident(direction, lamp.color * min(share, 1.0));
    }
    let inside = saturate((cosine - lamp.shape.x) / (lamp.shape.y - lamp.shape.x));
    let cone = inside * inside * (3.0 - 2.0 * inside);
    return Incident(direction, lamp.color * cone / select(1.0, distance2, lamp.falloff > 0.0));
}
