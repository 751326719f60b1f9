// Whether depth peeling found a layer anywhere in the view. Most views have far fewer layers than there are
// passes, and the vertex shaders of the rest move all their triangles out of sight.

@group(1) @binding(8) var<storage> was_found: u32;

const FIRST_LAYER = 2u;  // in place of a flag, for the layer that has none before it

fn unless_skipped(clip: vec4f) -> vec4f {
    return select(vec4f(2.0, 2.0, 0.0, 1.0), clip, was_found != 0u);
}
