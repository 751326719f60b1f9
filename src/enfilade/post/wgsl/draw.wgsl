// The entry point of an image pass as a fragment shader. The target may be a tile of the picture:
// the generated `crop` has the scale (xy) and offset (zw) that enlarge that tile to fill it.

// #import post/full_screen

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let uv = 0.5 * (screen.place - crop().zw) / crop().xy + 0.5;
    let size = round(vec2f(color_size()) * crop().xy);
    return min(apply(Pixel(vec2i(screen.pixel.xy), uv, size)), vec4f(MAX_HALF_FLOAT));
}

fn color_rows() -> vec2i {
    return vec2i(0, color_size().y);
}

fn has_alpha() -> bool {
    return HAS_ALPHA;
}
