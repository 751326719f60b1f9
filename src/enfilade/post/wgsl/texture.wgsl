// How a draw reads an image. This is a template, in which the name and the binding are filled in.

@group(0) @binding(BINDING) var IMAGE_image: texture_2d<f32>;

fn IMAGE_size() -> vec2i {
    return vec2i(textureDimensions(IMAGE_image));
}

fn load_IMAGE(index: vec2i) -> vec4f {
    return textureLoad(IMAGE_image, clamp(index, vec2i(0), IMAGE_size() - 1), 0);
}
