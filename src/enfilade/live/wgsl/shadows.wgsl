// Reading shadow maps.

@group(0) @binding(4) var<uniform> maps: array<View, MAP_SLOTS>;
@group(0) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(6) var shadow_sampler: sampler_comparison;
@group(0) @binding(7) var shadow_edges: texture_2d_array<f32>;  // from spread_edges.wgsl
@group(0) @binding(8) var edge_sampler: sampler;

// Each endless plane's equation, and the share of light that it lets through.
@group(0) @binding(9) var<uniform> planes: array<mat2x4f, PLANE_SLOTS>;

const MOST_TAPS = 18.0;

// What is known of a lamp when the shader is compiled.
struct Sort {
    kind: u32,
    map_count: u32,
    is_cube: bool,
    is_soft: bool,
}

fn past_planes(lamp: Lamp, sort: Sort, s: Surface) -> vec3f {
    let point = vec4f(s.position + 1e-4 * distance(s.position, view.eye.xyz) * s.geometric, 1.0);
    let source = select(vec4f(lamp.position, 1.0), vec4f(-lamp.direction, 0.0), sort.kind == SUN);
    var passed = vec3f(1.0);
    for (var i = 0u; i < PLANE_COUNT; i++) {
        let height = dot(planes[i][0], source);
        // A lamp that lies in the plane shines on both sides.
        let is_off_it = abs(height) > 1e-5 * largest(abs(source.xyz));
        let is_between = dot(planes[i][0], point) * height < 0.0 && is_off_it;
        passed *= select(vec3f(1.0), planes[i][1].rgb, is_between && lamp.shadows > 0.0);
    }
    return passed;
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
    let first = u32(lamp.first_map);
    if sort.is_cube {
        let away = point - lamp.position;
        let size = abs(away);
        let faces = vec3u(0u, 2u, 4u) + vec3u(away < vec3f(0.0));
        let y_or_z = select(faces.z, faces.y, size.y > size.z);
        return first + select(y_or_z, faces.x, size.x > max(size.y, size.z));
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

// About how far a smooth surface stands out from the flat face that is drawn in its place. Near the
// edge of the light, coarse faces would otherwise shadow each other in jagged steps.
fn bulge(s: Surface) -> f32 {
    let lean2 = max(1.0 - dot(s.normal, s.geometric) * dot(s.normal, s.geometric), 0.0);
    let turn = length(normal_change[0]) + length(normal_change[1]);
    return lean2 * (length(s.dx.position) + length(s.dy.position)) / max(turn, 1e-5);
}

struct Shadow {
    lit: f32,      // how much of a lamp reaches the surface
    pooling: f32,  // how far that is to be averaged with the rest of the pixel's 2×2 block
}

fn visibility(lamp: Lamp, sort: Sort, s: Surface, to_lamp: vec3f, pixel: vec2f) -> Shadow {
    let layer = choose_layer(lamp, sort, s.position);
    let lens = maps[layer].lens;
    let distance = map_place(layer, s.position).w;
    let texel = lens.z * distance / MAP_SIZE;

    // Step off the surface by about a texel, or it would shadow itself. Then find its slope in the
    // map, so that taps to the side compare with the depth that it has there.
    let point = s.covered + 2.0 * texel * s.geometric + min(bulge(s), 30.0 * texel) * s.normal;
    let tangents = frame_around(s.geometric) * (16.0 * texel);
    let here = map_place(layer, point).xyz;
    let steps = mat2x3f(
        map_place(layer, point + tangents[0]).xyz - here,
        map_place(layer, point + tangents[1]).xyz - here,
    );
    let normal = cross(steps[0], steps[1]);
    let trust = smoothstep(0.03, 0.12, dot(s.geometric, to_lamp));
    let slope = select(vec2f(0.0), -trust * normal.xy / normal.z, trust > 0.0 && normal.z != 0.0);
    let depth = map_place(layer, point + 0.25 * texel * to_lamp).z;
    let r = Receiver(layer, here.xy, depth - 2e-7, slope);

    var shadow: Shadow;
    if sort.is_soft {
        // A step to the next pixel, in terms of the two tangents, and so in the map.
        let uv_width = abs((steps * (s.dx.position * tangents).xy).xy)
            + abs((steps * (s.dy.position * tangents).xy).xy);
        let pixel_width = length(uv_width / dot(tangents[0], tangents[0]));
        shadow = soft_shadow(r, lens, pixel, pixel_width, dot(s.normal, to_lamp) > 0.0);
    } else {
        let half = 0.5 / MAP_SIZE;
        shadow.lit = 0.25 * (tap(r, vec2f(half, half)) + tap(r, vec2f(-half, half))
            + tap(r, vec2f(half, -half)) + tap(r, vec2f(-half, -half)));
    }
    return Shadow(select(1.0, shadow.lit, distance > 0.0), select(0.0, shadow.pooling, distance > 0.0));
}

fn tap(r: Receiver, offset: vec2f) -> f32 {
    // Follow the slope up towards the lamp, but not down: what is deeper cannot cast a shadow here.
    let depth = min(r.depth + min(dot(r.slope, offset), 0.0), 1.0);
    let uv = r.uv + offset;
    let lit = textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, r.layer, depth);
    return select(1.0, lit, all(abs(uv - 0.5) < vec2f(0.5)));
}

// A GPU shades 2×2 blocks of pixels together. This is a pixel's column and row in its block.
fn place_in_block(pixel: vec2f) -> vec2f {
    return vec2f(vec2u(pixel) & vec2u(1u));
}

// The mean of a value over that block.
fn block_mean(value: vec3f, odd: vec2f) -> vec3f {
    let row = value + dpdxFine(value) * (0.5 - odd.x) * dpdxFine(odd.x);
    return row + dpdyFine(row) * (0.5 - odd.y) * dpdyFine(odd.y);
}

// A shadow is sharp where its caster touches the surface and softer the farther it falls (Randima
// Fernando, 2005). Away from all edges one tap is enough. `pixel_width` is in the map's uv.
fn soft_shadow(r: Receiver, lens: vec4f, pixel: vec2f, pixel_width: f32, faces_lamp: bool) -> Shadow {
    let edge = textureSampleLevel(shadow_edges, edge_sampler, r.uv, r.layer, 0.0);
    let blur = max(min(edge.x - height_of(lens, r.depth), lens.y), 1.5 / MAP_SIZE);
    let is_near_edge = faces_lamp && edge.y - 1.5 < blur * f32(EDGE_CELLS);
    let taps = select(1.0, min(ceil(blur * MAP_SIZE), MOST_TAPS), is_near_edge);
    let radius = select(0.0, blur, is_near_edge);

    // The taps lie on a sunflower's spiral, and the four pixels of a block take every fourth each.
    // Each block turns the spiral differently, which trades bands for a fine grain (Jimenez, 2014).
    let odd = place_in_block(pixel);
    let lane = odd.x + 2.0 * odd.y;
    let noise = fract(52.9829189 * fract(dot(floor(pixel / 2.0), vec2f(0.06711056, 0.00583715))));
    let angle = TAU * (fract(0.381966 * lane + noise) - 0.5);  // the golden angle, in turns
    let once = GOLDEN_ROTATION;
    let turn = once * once * once * once;
    var way = vec2f(cos(angle), sin(angle));
    var lit = 0.0;
    for (var i = 0.0; ; i += 1.0) {  // with its test at the top, a software driver would go round again
        let offset = radius * vogel_radius(4.0 * i + lane, 4.0 * taps) * way;
        // A tap at the corner of four texels averages the pattern of cast_partly.wgsl exactly.
        let at_corner = round((r.uv + offset) * MAP_SIZE) / MAP_SIZE - r.uv;
        lit += tap(r, select(offset, at_corner, HAS_PARTIAL_SHADOWS)) / taps;
        way = turn * way;
        if i + 1.0 >= taps {
            break;
        }
    }
    // Where the blur is only a few pixels wide, pooling the block would show as steps.
    return Shadow(lit, smoothstep(0.5, 3.0, radius / max(pixel_width, 1e-9)));
}
