// The other way into mesh.wgsl, for Gouraud shading. A vertex that triangles share cannot tell which
// corner it is. So the draw counts corners, and each reads its own vertex ("vertex pulling").

@group(0) @binding(28) var<storage> corner_vertices: array<u32>;
@group(0) @binding(29) var<storage> vertex_rows: array<vec4f>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(3) record: vec4u) -> Fragment {
    let row = ROWS_PER_VERTEX * corner_vertices[corner];
    let v = Vertex(
        vertex_rows[row],
        vertex_rows[row + 1u],
        vertex_rows[row + COLOR_ROW],
        record,
        vertex_rows[row + TANGENT_ROW],
        vertex_rows[row + UV2_ROW],
        vertex_rows[row + LIGHTMAP_ROW],
    );
    return placed_vertex(v, vec2f(vec2u(corner % 3u) == vec2u(1u, 2u)));
}
