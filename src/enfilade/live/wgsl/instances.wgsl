// What a draw gives the vertex shader, and the table in which each item's matrix is found.

@group(0) @binding(3) var table: texture_2d<u32>;

struct Vertex {
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) color: vec4f,
    @location(3) record: vec4u,  // the item, its material's row, the side to draw, its field's row
}

const BACK_ONLY = 1u;
const FRONT_ONLY = 2u;

// An item has six rows: its matrix's four columns, then the two of `local_rows` in geometry.py.
fn item_row(v: Vertex, row: u32) -> vec3f {
    return fetch(table, 6u * v.record.x + row).xyz;
}

fn render_from_mesh(v: Vertex) -> mat4x3f {
    return mat4x3f(item_row(v, 0u), item_row(v, 1u), item_row(v, 2u), item_row(v, 3u));
}
