// What a kind of geometry's raster shader hands to the fragment shader. Each such file defines
// `vertex`, `Fragment`, `surface_of`, which gives this, and `shaded`, which makes the output.

struct Seen {
    surface: Surface,
    is_there: bool,
    thickness: f32,  // of glass that absorbs, roughly
}

// Direct3D's compiler refuses a derivative in a loop, and so a texture lookup that takes its own.
// So they are all taken before the loops over lamps and samples, and kept here.
var<private> uv_changes: array<mat2x2f, TEXTURE_LOOKUPS>;
var<private> normal_change: mat2x3f;

// A lookup outside any loop. Images are stored from the top down, but v runs upwards.
fn sample_first(lookup: u32, image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let upright = vec2f(uv.x, 1.0 - uv.y);
    uv_changes[lookup] = mat2x2f(dpdx(upright), dpdy(upright));
    return textureSample(image, filtering, upright);
}

// The same lookup once more, for another point of the pixel or another lamp.
fn sample_again(lookup: u32, image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let change = uv_changes[lookup];
    return textureSampleGrad(image, filtering, vec2f(uv.x, 1.0 - uv.y), change[0], change[1]);
}

fn depth_of(s: Surface) -> f32 {
    let clip = project(s.position);
    return saturate(clip.z / clip.w);
}
