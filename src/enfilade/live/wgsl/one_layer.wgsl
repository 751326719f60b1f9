// In place of layers.wgsl, for things that are opaque or sorted.

fn is_in_layer(pixel: vec2f, depth: f32) -> bool {
    return true;
}

fn unless_skipped(clip: vec4f) -> vec4f {
    return clip;
}
