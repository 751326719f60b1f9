// Which fragments belong to the layer that is being blended: see peeling.py. The peeled depths are those
// at the pixel's centre, which a multisampled edge may miss. So depths are not matched exactly, but
// shared out among the layers at the points halfway between them.

// #import live/layer_found

@group(1) @binding(3) var nearer_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(4) var own_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(5) var farther_layer: texture_2d<f32>;  // unfilterable

fn is_in_layer(pixel: vec2f, depth: f32) -> bool {
    let nearer = textureLoad(nearer_layer, vec2u(pixel), 0).x;
    let own = textureLoad(own_layer, vec2u(pixel), 0).x;
    let farther = textureLoad(farther_layer, vec2u(pixel), 0).x;
    let is_past_nearer = was_found == FIRST_LAYER || belongs_farther(depth, nearer, own);
    return is_past_nearer && !belongs_farther(depth, own, farther);
}

// A pixel that has no such layer has a depth of 1. The last layer is given itself as the one behind it.
fn belongs_farther(depth: f32, near: f32, far: f32) -> bool {
    return near < far && far < 1.0 && depth - near > far - depth;
}
