// Shadow mapping (Williams, 1978). A shadow map holds the depth of what a lamp sees, and a point that
// is deeper than that is in shadow. From a lamp and a surface comes the lamp's visibility, from 0 to 1.
// shadows.py decides which maps a lamp has: one, a cube of six, or a sun's cascades.

// #import live/soft_shadows

@group(0) @binding(4) var<uniform> maps: array<View, MAP_SLOTS>;
@group(0) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(6) var shadow_sampler: sampler_comparison;

// What is known of a lamp when the shader is compiled.
struct LampVariant {
    kind: u32,
    map_count: u32,
    is_cube: bool,
    is_soft: bool,
}

struct Shadow {
    visibility: f32,
    quad_weight: f32,  // how far that is to be averaged with the rest of the pixel's quad
}

// The surface that a shadow may fall on, as a plane in one shadow map.
struct Receiver {
    layer: u32,
    uv: vec2f,
    depth: f32,
    slope: vec2f,  // of depth along u and v
}

fn shadow_at(lamp: Lamp, variant: LampVariant, s: Surface, to_lamp: vec3f, pixel: vec2f) -> Shadow {
    // Choose a map, and find the width of one of its texels at the surface.
    let layer = shadow_layer(lamp, variant, s.position);
    let scale = maps[layer].scale;
    let distance = to_shadow_map(layer, s.position).w;
    let texel = scale.width * distance / MAP_SIZE;

    // Normal-offset bias: step off the surface, or it would shadow itself in stripes ("shadow acne").
    let point = s.shadow_position + 2.0 * texel * s.geometric + min(terminator_offset(s), 30.0 * texel) * s.normal;
    let center = to_shadow_map(layer, point).xyz;
    let depth = to_shadow_map(layer, point + 0.25 * texel * to_lamp).z - 2e-7;

    // Receiver-plane depth bias (Isidoro, 2006): find the surface's slope in the map, so that a tap to
    // the side compares with the depth that it has there. At grazing light the slope is too steep to use.
    let tangents = orthonormal_basis(s.geometric) * (16.0 * texel);
    let along_u = to_shadow_map(layer, point + tangents[0]).xyz - center;
    let along_v = to_shadow_map(layer, point + tangents[1]).xyz - center;
    let normal = cross(along_u, along_v);
    let fade = smoothstep(0.03, 0.12, dot(s.geometric, to_lamp));
    let slope = select(vec2f(0.0), -fade * normal.xy / normal.z, fade > 0.0 && normal.z != 0.0);
    let receiver = Receiver(layer, center.xy, depth, slope);

    // Filter the comparisons.
    var shadow: Shadow;
    if variant.is_soft {
        // A step to the next pixel, in terms of the two tangents, and so in the map.
        let uv_from_tangents = mat2x2f(along_u.xy, along_v.xy);
        let footprint = abs(uv_from_tangents * (s.dx.position * tangents).xy)
            + abs(uv_from_tangents * (s.dy.position * tangents).xy);
        let pixel_width = length(footprint / dot(tangents[0], tangents[0]));
        shadow = soft_shadow(receiver, scale, pixel, pixel_width, dot(s.normal, to_lamp) > 0.0);
    } else {
        shadow.visibility = percentage_closer_filter(receiver);
    }
    // What is behind the lamp is not in its map.
    return Shadow(select(1.0, shadow.visibility, distance > 0.0), select(0.0, shadow.quad_weight, distance > 0.0));
}

// A point's u, v and depth in a map, and in w its distance along the map's axis (1 for a sun's).
fn to_shadow_map(layer: u32, point: vec3f) -> vec4f {
    let clip = maps[layer].clip_from_render * vec4f(point, 1.0);
    let depth = dot(maps[layer].clip_plane, vec4f(point, 1.0));
    return vec4f(vec3f(clip.xy * vec2f(0.5, -0.5), depth) / clip.w + vec3f(0.5, 0.5, 0.0), clip.w);
}

fn shadow_layer(lamp: Lamp, variant: LampVariant, point: vec3f) -> u32 {
    let first = u32(lamp.first_map);
    // A cube map's face is that of the direction's major axis, in the order +x, −x, +y, −y, +z, −z.
    if variant.is_cube {
        let direction = point - lamp.position;
        let size = abs(direction);
        let faces = vec3u(0u, 2u, 4u) + vec3u(direction < vec3f(0.0));
        let y_or_z = select(faces.z, faces.y, size.y > size.z);
        return first + select(y_or_z, faces.x, size.x > max(size.y, size.z));
    }
    // Cascades go from fine to coarse. Take the first that holds the point, with room for the filter.
    var chosen = first + variant.map_count - 1u;
    for (var layer = chosen; layer > first; layer--) {
        let from_middle = abs(to_shadow_map(layer - 1u, point).xy - 0.5);
        let margin = maps[layer - 1u].scale.max_penumbra;
        chosen = select(chosen, layer - 1u, max(from_middle.x, from_middle.y) < 0.49 - margin);
    }
    return chosen;
}

// About how far a smooth surface stands out from the flat face that is drawn in its place. Without
// this offset, coarse faces shadow each other in jagged steps: the shadow terminator problem.
fn terminator_offset(s: Surface) -> f32 {
    let sin2_tilt = max(1.0 - dot(s.normal, s.geometric) * dot(s.normal, s.geometric), 0.0);
    let normal_per_pixel = length(normal_change[0]) + length(normal_change[1]);
    return sin2_tilt * (length(s.dx.position) + length(s.dy.position)) / max(normal_per_pixel, 1e-5);
}

// Percentage-closer filtering (PCF; Reeves et al., 1987) averages comparisons, not depths. Each tap
// is itself bilinear, so these four cover 3×3 texels. With a fine map, a slow player makes do with one.
fn percentage_closer_filter(receiver: Receiver) -> f32 {
    if HAS_ONE_TAP {
        return shadow_tap(receiver, vec2f(0.0));
    }
    let half = 0.5 / MAP_SIZE;
    return 0.25 * (shadow_tap(receiver, vec2f(half, half)) + shadow_tap(receiver, vec2f(-half, half))
        + shadow_tap(receiver, vec2f(half, -half)) + shadow_tap(receiver, vec2f(-half, -half)));
}

// One depth comparison, at an offset in u and v: 1 where the lamp is visible, and outside the map.
fn shadow_tap(receiver: Receiver, offset: vec2f) -> f32 {
    // Follow the slope up towards the lamp, but not down: what is deeper cannot cast a shadow here.
    let depth = min(receiver.depth + min(dot(receiver.slope, offset), 0.0), 1.0);
    let uv = receiver.uv + offset;
    let visibility = textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, receiver.layer, depth);
    return select(1.0, visibility, all(abs(uv - 0.5) < vec2f(0.5)));
}

// An endless plane needs no map: it shadows all that is across it from the lamp. See plane_shadows.py.
struct ShadowPlane {
    equation: vec4f,
    transmittance: vec3f,
}

@group(0) @binding(9) var<uniform> planes: array<ShadowPlane, PLANE_SLOTS>;

fn plane_transmittance(lamp: Lamp, variant: LampVariant, s: Surface) -> vec3f {
    let point = vec4f(s.position + 1e-4 * distance(s.position, view.eye.xyz) * s.geometric, 1.0);
    let source = select(vec4f(lamp.position, 1.0), vec4f(-lamp.direction, 0.0), variant.kind == SUN);
    var transmittance = vec3f(1.0);
    for (var i = 0u; i < PLANE_COUNT; i++) {
        let lamp_height = dot(planes[i].equation, source);
        // A lamp that lies in the plane shines on both sides.
        let is_off_plane = abs(lamp_height) > 1e-5 * max_component(abs(source.xyz));
        let is_between = dot(planes[i].equation, point) * lamp_height < 0.0 && is_off_plane;
        transmittance *= select(vec3f(1.0), planes[i].transmittance, is_between && lamp.shadows > 0.0);
    }
    return transmittance;
}
