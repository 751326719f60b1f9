// How a draw reads a square image. This is a template, in which the name and the bindings are filled in.

@group(0) @binding(BINDING) var IMAGE_image: texture_2d<f32>;
@group(0) @binding(BINDING0) var IMAGE_sampler: sampler;

fn sample_IMAGE(place: vec2f) -> vec4f {
    return textureSampleLevel(IMAGE_image, IMAGE_sampler, place, 0.0);
}
