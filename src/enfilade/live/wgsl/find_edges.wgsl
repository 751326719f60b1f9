// The blocker search of soft_shadows.wgsl, first pass. A penumbra is cast by a silhouette, so find
// the edges in a shadow map: the texels where depth jumps.
//
// Each cell of a coarse grid gets, in x, the mean height of its edges (see `penumbra_height`), and
// in y its distance from an edge: 0 if it has one, and otherwise far.

// #import live/view

@group(0) @binding(0) var shadow_maps: texture_2d_array<f32>;  // unfilterable

fn depth_at(texel: vec2i) -> f32 {
    let last = vec2i(textureDimensions(shadow_maps)) - 1;
    return textureLoad(shadow_maps, clamp(texel, vec2i(0), last), u32(view.layer), 0).x;
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let scale = view.scale;
    let step = i32(textureDimensions(shadow_maps).x / (4u * EDGE_CELLS));
    var height_sum = 0.0;
    var edges = 0.0;
    for (var i = 0; i < 16; i++) {
        // Take the second difference of depth, at 4×4 texels of the cell. It is 0 on any slope.
        let texel = (4 * vec2i(screen.pixel.xy) + vec2i(i & 3, i >> 2u)) * step + step / 2;
        let depth = depth_at(texel);
        let jump = max(
            depth_at(texel + vec2i(step, 0)) + depth_at(texel - vec2i(step, 0)),
            depth_at(texel + vec2i(0, step)) + depth_at(texel - vec2i(0, step)),
        ) - 2.0 * depth;
        // An edge is a jump that is deeper than the cell is wide.
        let depth_per_length = select(length(view.clip_plane.xyz), 1.0 - depth, view.eye.w > 0.0);
        let is_edge = jump > 1e-6 + scale.width * depth_per_length / f32(EDGE_CELLS);
        height_sum += select(0.0, clamp(penumbra_height(scale, depth), -1e4, 1e4), is_edge);
        edges += f32(is_edge);
    }
    return vec4f(height_sum / max(edges, 1.0), select(1e3, 0.0, edges > 0.0), 0.0, 0.0);
}
