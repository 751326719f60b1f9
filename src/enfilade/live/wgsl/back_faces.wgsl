// Draws the back faces by which rays leave the solids of one layer of depth peeling. At each pixel only
// those of the layer's own solid count, and the depth test keeps the nearest that is behind the layer.

// #import live/back_face_texel
// #import live/layer_found

@group(1) @binding(4) var own_layer: texture_2d<f32>;  // unfilterable
@group(1) @binding(5) var own_items: texture_2d<f32>;

struct BackFace {
    @location(0) texel: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> BackFace {
    let seen = surface_of(f, anticlockwise);
    let s = seen.surface;
    let depth = fragment_depth(f, s);
    let pixel = vec2u(f.pixel.xy);
    let is_own = textureLoad(own_items, pixel, 0).x == item_tag();
    let is_behind = depth >= textureLoad(own_layer, pixel, 0).x;
    if !seen.is_there || s.front || (IS_PEELED && !(is_own && is_behind)) {
        discard;
    }
    return BackFace(back_face_texel(s.position, -s.normal), depth);
}
