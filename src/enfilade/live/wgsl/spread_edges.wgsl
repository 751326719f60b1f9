// Soft shadows, second and third pass, across and then down: every cell learns how far away the
// nearest edge is, and the mean height of the edges near it.

@group(0) @binding(0) var cells: texture_2d<f32>;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let along = select(vec2i(0, 1), vec2i(1, 0), IS_ACROSS);
    let reach = i32(min(view.lens.y, 0.25) * f32(EDGE_CELLS)) + 3;
    var heights = vec2f(0.0);  // a weighted sum, and the sum of the weights
    var nearest2 = 1e6;
    for (var offset = -reach; offset <= reach; offset++) {
        let last = vec2i(i32(EDGE_CELLS) - 1);
        let place = clamp(vec2i(screen.pixel.xy) + offset * along, vec2i(0), last);
        let cell = textureLoad(cells, place, 0);
        let distance2 = cell.y * cell.y + f32(offset * offset);
        heights += vec2f(cell.x, 1.0) / ((distance2 + 2.0) * (distance2 + 2.0));
        nearest2 = min(nearest2, distance2);
    }
    return vec4f(heights.x / heights.y, sqrt(nearest2), 0.0, 0.0);
}
