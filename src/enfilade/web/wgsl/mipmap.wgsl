// Draws a mip level from the one before it, with the box filter of `shading/images.py`. A page
// carries only the first level. The hardware decodes and encodes sRGB, so light is what is averaged.

// #import post/full_screen

@group(0) @binding(0) var larger: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    // A texel covers two of the larger level's each way, or now and then three if its side is odd.
    let size = textureDimensions(larger);
    let halved = max(size / 2u, vec2u(1u));
    let texel = vec2u(screen.pixel.xy);
    let first = (texel * size + halved / 2u) / halved;
    let end = ((texel + 1u) * size + halved / 2u) / halved;
    var sum = vec4f(0.0);
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            sum += textureLoad(larger, vec2u(x, y), 0);
        }
    }
    return sum / f32((end.x - first.x) * (end.y - first.y));
}
