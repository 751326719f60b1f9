// Reading shadow maps. A map's `lens` holds the blur that a unit of depth between blocker and
// surface causes, the widest blur allowed, and the map's width at unit distance.

@group(0) @binding(4) var<uniform> maps: array<View, MAP_SLOTS>;
@group(0) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(6) var shadow_depths: texture_2d_array<f32>;  // unfilterable
@group(0) @binding(7) var shadow_sampler: sampler_comparison;

const SEARCH_TAPS = 10u;
const BLUR_TAPS = 16u;

// What is known of a lamp when the shader is compiled.
struct Sort {
    kind: u32,
    map_count: u32,
    is_cube: bool,
    is_soft: bool,
}

// A surface as a shadow map sees it: a point, and a plane through it.
struct Receiver {
    layer: u32,
    uv: vec2f,
    depth: f32,
    slope: vec2f,  // of depth along u and v
}

fn map_place(layer: u32, point: vec3f) -> vec4f {
    let clip = maps[layer].clip_from_render * vec4f(point, 1.0);
    let depth = dot(maps[layer].clip_plane, vec4f(point, 1.0));
    return vec4f(vec3f(clip.xy * vec2f(0.5, -0.5), depth) / clip.w + vec3f(0.5, 0.5, 0.0), clip.w);
}

fn choose_layer(lamp: Lamp, sort: Sort, point: vec3f) -> u32 {
    let first = u32(lamp.first_map.x);
    if sort.is_cube {
        let away = point - lamp.position;
        let size = abs(away);
        let faces = vec3u(0u, 2u, 4u) + vec3u(away < vec3f(0.0));
        return first + select(select(faces.z, faces.y, size.y > size.z), faces.x, size.x > max(size.y, size.z));
    }
    // Of the sun's maps, the first that holds the point is the sharpest.
    var chosen = first + sort.map_count - 1u;
    for (var layer = chosen; layer > first; layer--) {
        let from_middle = abs(map_place(layer - 1u, point).xy - 0.5);
        let is_inside = max(from_middle.x, from_middle.y) < 0.49 - maps[layer - 1u].lens.y;
        chosen = select(chosen, layer - 1u, is_inside);
    }
    return chosen;
}

// How much of a lamp reaches the surface.
fn visibility(lamp: Lamp, sort: Sort, s: Surface, to_lamp: vec3f, pixel: vec2f) -> f32 {
    let layer = choose_layer(lamp, sort, s.position);
    let lens = maps[layer].lens;
    let distance = map_place(layer, s.position).w;
    let texel = lens.z * distance / MAP_SIZE;

    // Step off the surface by about a texel, or it would shadow itself. Then find its slope in the
    // map, so that taps to the side compare with the depth that it has there.
    let point = s.position + 1.5 * texel * s.geometric;
    let tangents = frame_around(s.geometric) * (16.0 * texel);
    let here = map_place(layer, point).xyz;
    let normal = cross(map_place(layer, point + tangents[0]).xyz - here, map_place(layer, point + tangents[1]).xyz - here);
    let trust = smoothstep(0.03, 0.12, dot(s.geometric, to_lamp));
    let slope = select(vec2f(0.0), -trust * normal.xy / normal.z, trust > 0.0 && normal.z != 0.0);
    let depth = map_place(layer, point + 1.5 * texel * to_lamp).z;
    let r = Receiver(layer, here.xy, depth - 2e-7, slope);

    var lit = 0.0;
    if sort.is_soft {
        let widest = min(lens.y, lens.x * select(1.0 - here.z, 1.0, sort.kind == SUN));
        lit = soft_shadow(r, lens.x, widest, pixel);
    } else {
        let half = 0.5 / MAP_SIZE;
        lit = 0.25 * (tap(r, vec2f(half, half)) + tap(r, vec2f(-half, half)) + tap(r, vec2f(half, -half)) + tap(r, vec2f(-half, -half)));
    }
    return select(1.0, lit, distance > 0.0);
}

fn is_on_map(uv: vec2f) -> bool {
    return all(uv > vec2f(0.0)) && all(uv < vec2f(1.0));
}

fn depth_at(r: Receiver, offset: vec2f) -> f32 {
    return min(r.depth + dot(r.slope, offset), 1.0);
}

fn tap(r: Receiver, offset: vec2f) -> f32 {
    let lit = textureSampleCompareLevel(shadow_maps, shadow_sampler, r.uv + offset, r.layer, depth_at(r, offset));
    return select(1.0, lit, is_on_map(r.uv + offset));
}

// The mean of a value over the 2×2 block of pixels that a GPU shades together.
fn block_mean(value: vec2f, odd: vec2f) -> vec2f {
    let row = value + dpdxFine(value) * (0.5 - odd.x) * dpdxFine(odd.x);
    return row + dpdyFine(row) * (0.5 - odd.y) * dpdyFine(odd.y);
}

// A shadow is sharp where its caster touches the surface and softer the farther it falls. So find
// how far away the blockers are, then blur by that much (Randima Fernando, 2005).
//
// The taps lie on a sunflower's spiral, and the four pixels of a block take every fourth each.
fn soft_shadow(r: Receiver, softness: f32, widest: f32, pixel: vec2f) -> f32 {
    let odd = floor(pixel) % 2.0;
    let lane = odd.x + 2.0 * odd.y;
    // Each block turns the spiral differently, which trades bands for a fine grain (Jimenez, 2014).
    let noise = fract(52.9829189 * fract(dot(floor(pixel / 2.0), vec2f(0.06711056, 0.00583715))));
    let angle = TAU * (fract(noise + 0.25 * lane) - 0.5);
    let golden_turn = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    var way = vec2f(cos(angle), sin(angle));

    var gaps = vec2f(0.0);  // their sum, and their number
    for (var i = 0u; i < SEARCH_TAPS; i++) {
        let radius = widest * max(f32(i) - lane / 4.0, 0.0) / f32(SEARCH_TAPS - 1u);
        let uv = r.uv + radius * way;
        let texel = vec2u(saturate(uv) * (MAP_SIZE - 0.01));
        let gap = depth_at(r, radius * way) - textureLoad(shadow_depths, texel, r.layer, 0).x;
        // A blocker counts only if its blur would about reach this far.
        let counts = gap > 0.0 && 2.0 * softness * gap >= radius && is_on_map(uv);
        gaps += select(vec2f(0.0), vec2f(gap, 1.0), counts);
        way = golden_turn * way;
    }
    gaps = block_mean(gaps, odd);

    let blur = max(min(softness * gaps.x / max(gaps.y, 0.25), widest), 1.2 / MAP_SIZE);
    let taps = select(1u, BLUR_TAPS, gaps.y > 0.0);
    var lit = 0.0;
    for (var i = 0u; i < taps; i++) {
        lit += tap(r, blur * sqrt((f32(i) + (lane + 0.5) / 4.0) / f32(BLUR_TAPS)) * way);
        way = golden_turn * way;
    }
    lit /= f32(taps);
    // Where the blur is only a few pixels wide, pooling the block would show as steps.
    let blur_in_pixels = blur / max(length(fwidth(r.uv)), 1e-9);
    return mix(lit, block_mean(vec2f(lit), odd).x, smoothstep(1.0, 4.0, blur_in_pixels));
}
