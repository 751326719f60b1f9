// What both kinds of shape, meshes and fields, hand to the fragment shader.

struct Seen {
    surface: Surface,
    is_there: bool,
    thickness: f32,  // of glass that absorbs, roughly
}

// Images are stored from the top down, but v runs upwards.
fn sample_upright(image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    return textureSample(image, filtering, vec2f(uv.x, 1.0 - uv.y));
}

// How much a value varies within this pixel, if edges are to be smoothed.
fn spread_in_pixel(value: f32) -> f32 {
    return select(0.0, fwidth(value), SMOOTHS_EDGES);
}

fn depth_of(s: Surface) -> f32 {
    let clip = project(s.position);
    return saturate(clip.z / clip.w);
}
