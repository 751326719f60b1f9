// Which fragments belong to the layer that is being blended: see peeling.py. The peeled depths are those
// at the pixel's centre, which a multisampled edge may miss. So depths are not matched exactly, but
// shared out among the layers at the points halfway between them.

// #import live/layer_depths
// #import live/layer_found

@group(1) @binding(3) var nearer_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(4) var own_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(5) var farther_layer: texture_2d<f32>;  // unfilterable

fn is_in_layer(pixel: vec2f, depth: f32) -> bool {
    let nearer = layer_depth(nearer_layer, pixel);
    let own = layer_depth(own_layer, pixel);
    let farther = layer_depth(farther_layer, pixel);
    let is_first = nearer < 0.0;
    return (is_first || belongs_farther(depth, nearer, own)) && !belongs_farther(depth, own, farther);
}

fn belongs_farther(depth: f32, near: f32, far: f32) -> bool {
    return far < 1.0 && depth - near > far - depth;
}
