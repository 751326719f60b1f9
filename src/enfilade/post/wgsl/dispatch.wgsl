// The entry point of an image pass as a compute shader: a thread for each pixel of a band of rows.

struct Band {
    width: i32,  // of the picture
    height: i32,
    top: i32,    // the band's first row, and how many it has
    rows: i32,
}

@group(0) @binding(1) var<uniform> band: Band;
@group(0) @binding(2) var<storage, read_write> output: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = vec2i(i32(id.x) % band.width, i32(id.x) / band.width);
    if index.y < band.rows {
        let size = vec2f(f32(band.width), f32(band.height));
        let center = vec2f(f32(index.x), f32(band.height - 1 - band.top - index.y)) + 0.5;
        output[id.x] = apply(Pixel(index, center / size, size));
    }
}
