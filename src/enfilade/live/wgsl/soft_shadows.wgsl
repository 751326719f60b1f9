// Percentage-closer soft shadows (PCSS; Fernando, 2005). A shadow is sharp where its blocker touches
// the receiver and softer the farther it falls, so the filter's radius follows the blocker's depth.
//
// PCSS searches the shadow map for blockers at every pixel. Here that search is done once for each
// map, by find_edges.wgsl and spread_edges.wgsl, which leave its result in `shadow_edges`.

// #import shading/warps

@group(0) @binding(7) var shadow_edges: texture_2d_array<f32>;
@group(0) @binding(8) var edge_sampler: sampler;

const MAX_TAPS = 18.0;

// `pixel_width` is in the map's uv.
fn soft_shadow(receiver: Receiver, scale: ShadowMapScale, pixel: vec2f, pixel_width: f32, faces_lamp: bool) -> Shadow {
    // Look up the blocker search, and estimate the penumbra.
    let search = textureSampleLevel(shadow_edges, edge_sampler, receiver.uv, receiver.layer, 0.0);
    let blocker_height = search.x;
    let cells_to_edge = search.y;
    let penumbra = max(min(blocker_height - penumbra_height(scale, receiver.depth), scale.max_penumbra), 1.5 / MAP_SIZE);

    // Away from every blocker's edge, one tap is enough.
    let is_near_edge = faces_lamp && cells_to_edge - 1.5 < penumbra * f32(EDGE_CELLS);
    let taps = select(1.0, min(ceil(penumbra * MAP_SIZE), MAX_TAPS), is_near_edge);
    let radius = select(0.0, penumbra, is_near_edge);

    // The taps lie on Vogel's spiral, and the four pixels of a quad take every fourth each. Each quad
    // turns the spiral by another angle, which trades banding for a fine grain.
    let lane = dot(position_in_quad(pixel), vec2f(1.0, 2.0));
    let golden_turns = 0.381966 * lane;
    var direction = on_circle(fract(golden_turns + interleaved_gradient_noise(floor(pixel / 2.0))));
    let rotation = GOLDEN_ROTATION;
    let four_rotations = rotation * rotation * rotation * rotation;

    // Average the comparisons.
    var visibility = 0.0;
    for (var tap = 0.0; ; tap += 1.0) {  // with its test at the top, a software driver would go round again
        let offset = radius * vogel_radius(4.0 * tap + lane, 4.0 * taps) * direction;
        // A tap at the corner of four texels averages the dither of cast_partly.wgsl exactly.
        let at_corner = round((receiver.uv + offset) * MAP_SIZE) / MAP_SIZE - receiver.uv;
        visibility += shadow_tap(receiver, select(offset, at_corner, HAS_PARTIAL_SHADOWS)) / taps;
        direction = four_rotations * direction;
        if tap + 1.0 >= taps {
            break;
        }
    }
    // Where the penumbra is only a few pixels wide, averaging the quad would show as steps.
    return Shadow(visibility, smoothstep(0.5, 3.0, radius / max(pixel_width, 1e-9)));
}

// A number from 0 to 1 that differs much between neighbouring pixels (Jimenez, 2014).
fn interleaved_gradient_noise(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// A GPU shades pixels in *quads* of 2×2, whose four pixels have taken different taps. So their light
// is averaged, once for all the soft lamps together. These are its sums over the lamps.
var<private> quad_shadowed: vec3f;
var<private> quad_unshadowed: vec3f;

fn add_to_quad_filter(light: vec3f, visibility: f32) {
    quad_unshadowed += light;
    quad_shadowed += light * visibility;
}

// Only the ratio of shadowed to unshadowed light is averaged, so that textures and highlights stay
// sharp (the ratio estimator of Heitz, Hill and McGuire, 2018).
fn quad_filtered_light(pixel: vec2f) -> vec3f {
    let unshadowed = max(quad_mean(quad_unshadowed, pixel), vec3f(1e-20));
    return quad_unshadowed * saturate(quad_mean(quad_shadowed, pixel) / unshadowed);
}

fn position_in_quad(pixel: vec2f) -> vec2f {
    return vec2f(vec2u(pixel) & vec2u(1u));
}

// A derivative is the difference from the neighbour in the quad, so half of it leads to their mean.
fn quad_mean(value: vec3f, pixel: vec2f) -> vec3f {
    let odd = position_in_quad(pixel);
    let row_mean = value + dpdxFine(value) * (0.5 - odd.x) * dpdxFine(odd.x);
    return row_mean + dpdyFine(row_mean) * (0.5 - odd.y) * dpdyFine(odd.y);
}
