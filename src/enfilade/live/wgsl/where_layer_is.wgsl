// A full-screen draw that changes the stencil of the pixels at which depth peeling found a layer.

// #import live/layer_depths

@group(0) @binding(0) var own_layer: texture_2d<f32>;  // unfilterable

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    if layer_depth(own_layer, screen.pixel.xy) >= 1.0 {
        discard;
    }
    return vec4f(0.0);
}
