// A picture's linear light as 8-bit levels: through the generated `tone_curve`, and then encoded. A
// thread does four pixels, whose twelve bytes fill three words.

@group(0) @binding(0) var<storage> light: array<mat3x4f>;
@group(0) @binding(1) var<storage, read_write> shown: array<array<u32, 3>>;
@group(0) @binding(2) var<storage> level_starts: array<f32>;  // the least light of each level after 0
@group(0) @binding(3) var<storage> span_levels: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&light) {
        return;
    }
    let given = light[id.x];
    let a = levels_of(given[0].xyz);
    let b = levels_of(vec3f(given[0].w, given[1].xy));
    let c = levels_of(vec3f(given[1].zw, given[2].x));
    let d = levels_of(given[2].yzw);
    shown[id.x] = array<u32, 3>(packed(vec4u(a, b.x)), packed(vec4u(b.yz, c.xy)), packed(vec4u(c.z, d)));
}

fn levels_of(color: vec3f) -> vec3u {
    let toned = saturate(tone_curve(color));
    return vec3u(srgb_level(toned.r), srgb_level(toned.g), srgb_level(toned.b));
}

// By tables, as `encoded_srgb` does it in scene/color.py.
fn srgb_level(value: f32) -> u32 {
    let level = span_levels[bitcast<u32>(abs(value)) >> 15u];
    return level + u32(value >= level_starts[level]);
}

fn packed(bytes: vec4u) -> u32 {
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}
