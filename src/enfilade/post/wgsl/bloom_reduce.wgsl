// The finest level of bloom's pyramid: the picture under a tent filter that is two texels wide. Each pixel
// counts by the part of the tent that is over it, so a moving spark keeps its light and glides.

// #import post/bloom_grid

fn apply(pixel: Pixel) -> vec4f {
    let radius = max(pixel.size.x, pixel.size.y) / SIDE;  // in pixels
    let center = place_at(pixel, vec2f(0.0)) * SIDE * radius;

    // Find the pixels under the tent. Texels far beyond the picture are never read.
    let rows = color_rows();
    let is_read = all(texel_center(pixel) < picture_extent(pixel) + 1.0 / SIDE);
    let first = max(vec2i(floor(center - radius)), vec2i(0, rows.x));
    let stop = select(first, min(vec2i(ceil(center + radius)), vec2i(i32(pixel.size.x), rows.y)), is_read);

    var sum = vec3f(0.0);
    for (var y = first.y; y < stop.y; y++) {
        let height = tent_between(f32(y) - center.y, f32(y + 1) - center.y, radius);
        for (var x = first.x; x < stop.x; x++) {
            let width = tent_between(f32(x) - center.x, f32(x + 1) - center.x, radius);
            // One pixel that is not a number would spoil the whole picture.
            let light = load_color(vec2i(x, y - rows.x)).rgb;
            sum += width * height * select(vec3f(0.0), light, light < vec3f(1e30));
        }
    }
    let end = pixel.size - center;
    let inside = tent_between(-center.x, end.x, radius) * tent_between(-center.y, end.y, radius);
    return vec4f(sum / inside, 0.0);
}

// The integral of a tent of area 1.
fn tent_between(start: f32, end: f32, radius: f32) -> f32 {
    let t = clamp(vec2f(start, end) / radius, vec2f(-1.0), vec2f(1.0));
    let below = t - 0.5 * t * abs(t);
    return below.y - below.x;
}
