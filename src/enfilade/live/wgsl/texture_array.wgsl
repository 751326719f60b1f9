// The lookups of seen.wgsl, for textures that are layers of one array: see textures.py. The layers share
// a sampler and a format, so each one's wrapping and its sRGB curve are applied here.

@group(2) @binding(0) var texture_array: texture_2d_array<f32>;
@group(2) @binding(1) var array_sampler: sampler;

const WRAP_REPEAT = 0u;
const WRAP_CLAMP = 1u;
const WRAP_MIRROR = 2u;

struct Layer {
    index: u32,
    wrap: vec2u,  // along u and v
    is_color: bool,
}

fn sample_first_layer(lookup: u32, layer: Layer, uv: vec2f) -> vec4f {
    let upright = vec2f(uv.x, 1.0 - uv.y);
    uv_changes[lookup] = mat2x2f(dpdx(upright), dpdy(upright));
    return sample_again_layer(lookup, layer, uv);
}

fn sample_again_layer(lookup: u32, layer: Layer, uv: vec2f) -> vec4f {
    let change = uv_changes[lookup];
    let upright = vec2f(uv.x, 1.0 - uv.y);
    let zigzag = 1.0 - abs(2.0 * fract(upright / 2.0) - 1.0);
    let folded = select(upright, zigzag, layer.wrap == vec2u(WRAP_MIRROR));
    // The sampler repeats, so any other texture must keep its filter off the far edge.
    let half_texel = 0.5 / vec2f(textureDimensions(texture_array));
    let margin = clamp(abs(change[0]) + abs(change[1]), half_texel, vec2f(0.5));
    let at = select(clamp(folded, margin, 1.0 - margin), upright, layer.wrap == vec2u(WRAP_REPEAT));
    let texel = textureSampleGrad(texture_array, array_sampler, at, layer.index, change[0], change[1]);
    let curved = pow((texel.rgb + 0.055) / 1.055, vec3f(2.4));
    let decoded = select(curved, texel.rgb / 12.92, texel.rgb <= vec3f(0.04045));
    return vec4f(select(texel.rgb, decoded, layer.is_color), texel.a);
}
