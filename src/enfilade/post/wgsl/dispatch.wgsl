// The entry point of an image pass as a compute shader: a thread for each pixel of a band of rows, or for
// each texel of a square.

struct Band {
    width: i32,  // of the picture
    height: i32,
    top: i32,    // the band's first row, and how many it has
    rows: i32,
    has_alpha: i32,
}

@group(0) @binding(1) var<uniform> band: Band;
@group(0) @binding(2) var<storage, read_write> output: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let extent = select(vec2i(band.width, band.rows), vec2i(i32(OUTPUT_SIDE)), OUTPUT_SIDE > 0u);
    let index = vec2i(i32(id.x) % extent.x, i32(id.x) / extent.x);
    if index.y < extent.y {
        let size = vec2f(f32(band.width), f32(band.height));
        let center = vec2f(f32(index.x), f32(band.height - 1 - band.top - index.y)) + 0.5;
        output[id.x] = apply(Pixel(index, center / size, size));
    }
}

fn color_rows() -> vec2i {
    return vec2i(band.top, band.top + band.rows);
}

fn has_alpha() -> bool {
    return band.has_alpha > 0;
}
