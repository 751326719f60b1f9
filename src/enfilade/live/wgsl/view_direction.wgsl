// The guide "direction" of the image passes that are drawn within a view, from the view's matrix.

// #import live/view

fn load_direction(index: vec2i) -> vec3f {
    let uv = (vec2f(index) + 0.5) / vec2f(color_size());
    return direction_at(vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y));
}
