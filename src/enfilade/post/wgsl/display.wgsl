// The display transform: linear light through the generated `display`, which is the scene's tone
// mapping and encoding. Alpha gets the luma, in which FXAA looks for edges.

fn apply(pixel: Pixel) -> vec4f {
    let encoded = display(pixel);
    return vec4f(encoded, dot(encoded, vec3f(0.3, 0.55, 0.15)));
}
