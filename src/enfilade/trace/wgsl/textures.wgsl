// Texture filtering by hand, since a ray may need any of the scene's textures (see texels.py). It is
// what a GPU's sampler does: bilinear within a mip level, trilinear between two, and anisotropic
// along the ellipse in which a ray cone meets a surface.

// For each level of each texture: its first texel, its width and height, and how it is read.
@group(0) @binding(18) var mip_levels: texture_2d<u32>;
@group(0) @binding(19) var color_texels: texture_2d_array<f32>;
@group(0) @binding(20) var number_texels: texture_2d_array<f32>;

const LEVELS = 16u;
const MAX_TAPS = 4.0;

// A whole coordinate brought inside the image. The modes are repeat, clamp and mirror.
fn wrapped(at: vec2f, size: vec2f, mode: vec2u) -> vec2u {
    let period = select(size, 2.0 * size, mode == vec2u(2u));
    let repeated = at - period * floor((at + 0.5) / period);
    let folded = min(repeated, 2.0 * size - 1.0 - repeated);
    return vec2u(clamp(select(folded, at, mode == vec2u(1u)), vec2f(0.0), size - 1.0));
}

fn texel(texels: texture_2d_array<f32>, index: u32) -> vec4f {
    let height = textureDimensions(texels).y;  // a power of two
    let row = index >> 12u;
    let place = vec2u(index & 4095u, row & (height - 1u));
    return textureLoad(texels, place, row >> firstLeadingBit(height), 0);
}

fn bilinear(texels: texture_2d_array<f32>, level_row: u32, uv: vec2f, magnified: bool) -> vec4f {
    let level = fetch_bits(mip_levels, level_row);
    let size = vec2f(level.yz);
    let mode = vec2u(level.w, level.w >> 2u) & vec2u(3u);
    let at = vec2f(uv.x, 1.0 - uv.y) * size - 0.5;
    let low = wrapped(floor(at), size, mode);
    let high = wrapped(floor(at) + 1.0, size, mode);
    let weight = select(fract(at), step(vec2f(0.5), fract(at)), magnified && (level.w & 16u) == 0u);
    let rows = level.x + vec2u(low.y, high.y) * level.y;
    return mix(
        mix(texel(texels, rows.x + low.x), texel(texels, rows.x + high.x), weight.x),
        mix(texel(texels, rows.y + low.x), texel(texels, rows.y + high.x), weight.x),
        weight.y,
    );
}

// The mean of a texture over a ray cone's footprint, whose axes end at `uv_a` and `uv_b`. A long
// footprint is covered by a row of taps, and each tap blends the two levels nearest its size.
fn sample_texture(
    texels: texture_2d_array<f32>, texture: u32, uv: vec2f, uv_a: vec2f, uv_b: vec2f,
) -> vec4f {
    let size = vec2f(fetch_bits(mip_levels, LEVELS * texture).yz);
    let lengths = vec2f(length((uv_a - uv) * size), length((uv_b - uv) * size));
    let long = max(lengths.x, lengths.y);
    let long_axis = select(uv_b, uv_a, lengths.x > lengths.y) - uv;
    let taps = clamp(round(long / max(min(lengths.x, lengths.y), 1.0)), 1.0, MAX_TAPS);
    let level = clamp(log2(max(long / taps, 1.0)), 0.0, f32(LEVELS - 2u));
    let levels = select(2u, 1u, level == 0.0);

    var sum = vec4f(0.0);
    for (var i = 0u; i < u32(taps) * levels && i < 2u * u32(MAX_TAPS); i++) {
        let is_coarser = i >= u32(taps);
        let along = (f32(i) - select(0.0, taps, is_coarser) + 0.5) / taps - 0.5;
        let row = LEVELS * texture + u32(level) + u32(is_coarser);
        let weight = select(1.0 - fract(level), fract(level), is_coarser);
        sum += weight * bilinear(texels, row, uv + along * long_axis, level == 0.0);
    }
    return sum / taps;
}
