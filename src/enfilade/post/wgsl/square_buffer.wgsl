// How a dispatch reads a square image. This is a template, in which the name and the binding are filled in.

@group(0) @binding(BINDING) var<storage> IMAGE_image: array<vec4f>;

fn sample_IMAGE(place: vec2f) -> vec4f {
    let at = clamp(place * f32(IMAGE_SIDE) - 0.5, vec2f(0.0), vec2f(f32(IMAGE_SIDE) - 1.0));
    let first = min(vec2u(at), vec2u(IMAGE_SIDE - 2u));
    let weight = at - vec2f(first);
    let upper = first.y * IMAGE_SIDE + first.x;
    let lower = upper + IMAGE_SIDE;
    let above = mix(IMAGE_image[upper], IMAGE_image[upper + 1u], weight.x);
    return mix(above, mix(IMAGE_image[lower], IMAGE_image[lower + 1u], weight.x), weight.y);
}
