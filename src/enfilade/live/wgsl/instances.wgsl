// Instanced drawing: what a draw gives the vertex shader, and the table in which it finds the matrix
// of each render item. A compute pass fills that table in, so moving things needs no uploads.
// one_copy.wgsl or copies.wgsl goes with this, and gives `render_from_mesh` and `tint_of`.

@group(0) @binding(3) var table: texture_2d<u32>;

struct Vertex {
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) color: vec4f,
    // The item; its material's row; the side to draw, plus four times the copy; and its field's row.
    @location(3) record: vec4u,
    @location(4) tangent: vec4f,
    @location(5) uv2: vec4f,
    @location(6) lightmap: vec4f,  // see `RenderMesh` in geometry/items.py
}

const BOTH_SIDES = 0u;
const BACK_ONLY = 1u;
const FRONT_ONLY = 2u;

// An item's rows are its matrix's four columns, then the two of `local_rows` in shading/geometry.py.
const SCALE_ROW = 4u;   // and the depth bias
const OFFSET_ROW = 5u;
const ROWS_PER_ITEM = 6u;

fn item_row(record: vec4u, row: u32) -> vec4f {
    return fetch(table, ROWS_PER_ITEM * record.x + row);
}

fn side_of(record: vec4u) -> u32 {
    return record.z & 3u;
}
