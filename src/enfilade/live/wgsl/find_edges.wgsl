// Soft shadows, first pass. How soft a shadow is depends on how far away the edge that casts it is,
// so find the edges in a shadow map: the places where depth jumps.
//
// Each cell of a coarse grid gets the *height* of its edges (see `height_of` in view.wgsl), and a
// distance: 0 if it has an edge, and otherwise far.

@group(0) @binding(0) var shadow_depths: texture_2d_array<f32>;  // unfilterable

fn depth_at(texel: vec2i) -> f32 {
    let last = vec2i(textureDimensions(shadow_depths)) - 1;
    return textureLoad(shadow_depths, clamp(texel, vec2i(0), last), u32(view.purpose.x), 0).x;
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let step = i32(textureDimensions(shadow_depths).x / (4u * EDGE_CELLS));
    var heights = vec2f(0.0);  // their sum, and their number
    for (var i = 0; i < 16; i++) {
        let texel = (4 * vec2i(screen.pixel.xy) + vec2i(i & 3, i >> 2u)) * step + step / 2;
        let depth = depth_at(texel);
        // On a slope the two neighbours average to the middle. On top of a cliff they fall short.
        let drop = max(
            depth_at(texel + vec2i(step, 0)) + depth_at(texel - vec2i(step, 0)),
            depth_at(texel + vec2i(0, step)) + depth_at(texel - vec2i(0, step)),
        ) - 2.0 * depth;
        let depth_per_length = select(length(view.clip_plane.xyz), 1.0 - depth, view.eye.w > 0.0);
        let depth_per_width = view.lens.z * depth_per_length;
        let is_edge = drop > 1e-6 + depth_per_width / f32(EDGE_CELLS);
        let height = clamp(height_of(view.lens, depth), -1e4, 1e4);
        heights += select(vec2f(0.0), vec2f(height, 1.0), is_edge);
    }
    return vec4f(heights.x / max(heights.y, 1.0), select(1e3, 0.0, heights.y > 0.0), 0.0, 0.0);
}
