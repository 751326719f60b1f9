// The blocker search of soft_shadows.wgsl, second and third pass: a separable distance transform,
// across and then down. From the cells of find_edges.wgsl, every cell gets in x the mean height of
// the edges near it, weighted by inverse distance, and in y the distance to the nearest.

// #import live/view

@group(0) @binding(0) var cells: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let axis = select(vec2i(0, 1), vec2i(1, 0), IS_ACROSS);
    let radius = i32(min(view.scale.max_penumbra, 0.25) * f32(EDGE_CELLS)) + 3;
    var sums = vec2f(0.0);  // of the weighted heights, and of the weights
    var nearest2 = 1e6;
    for (var offset = -radius; offset <= radius; offset++) {
        let texel = clamp(vec2i(screen.pixel.xy) + offset * axis, vec2i(0), vec2i(i32(EDGE_CELLS) - 1));
        let cell = textureLoad(cells, texel, 0);
        let distance2 = cell.y * cell.y + f32(offset * offset);
        sums += vec2f(cell.x, 1.0) / ((distance2 + 2.0) * (distance2 + 2.0));
        nearest2 = min(nearest2, distance2);
    }
    return vec4f(sums.x / sums.y, sqrt(nearest2), 0.0, 0.0);
}
