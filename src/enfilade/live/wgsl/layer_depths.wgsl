// The depth images of depth peeling: see peeling.py. Each holds one layer's depth at every pixel's centre,
// or 1 where there are not so many layers. An image of one texel stands for all the pixels.

fn layer_depth(layer: texture_2d<f32>, pixel: vec2f) -> f32 {
    return textureLoad(layer, min(vec2u(pixel), textureDimensions(layer) - 1u), 0).x;
}
