// How a dispatch reads an image. This is a template, in which the name and the binding are filled in.

@group(0) @binding(BINDING) var<storage> IMAGE_image: array<vec4f>;

fn load_IMAGE(index: vec2i) -> vec4f {
    let inside = clamp(index, vec2i(0), vec2i(band.width, band.rows) - 1);
    return IMAGE_image[inside.y * band.width + inside.x];
}
