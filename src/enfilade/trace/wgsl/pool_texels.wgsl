// In a page, this copies one of the rasteriser's textures, with its mipmaps, into the tracers' pool. So
// the page need not hold it twice. See texels.py.

// #import post/full_screen

@group(0) @binding(0) var source: texture_2d<f32>;
// Its first texel's place in the pool, less that of this layer's first.
@group(0) @binding(1) var<uniform> first_texel: vec4i;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    var index = 4096 * i32(screen.pixel.y) + i32(screen.pixel.x) - first_texel.x;
    for (var level = 0u; level < textureNumLevels(source) && index >= 0; level++) {
        let size = vec2i(textureDimensions(source, level));
        if index < size.x * size.y {
            return textureLoad(source, vec2i(index % size.x, index / size.x), level);
        }
        index -= size.x * size.y;
    }
    discard;
    return vec4f(0.0);
}
