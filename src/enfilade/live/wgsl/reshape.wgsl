// The vertices of surfaces that change shape: one thread for each corner of each cell of each
// surface in a family. The generated `corner_of` gives a position and a normal.

@group(0) @binding(1) var own_rows: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> vertices: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let member = id.x / (4u * ACROSS * ALONG);
    if member >= MEMBERS {
        return;
    }
    let vertex = id.x % (4u * ACROSS * ALONG);
    let cell = vec2u((vertex / 4u) % ACROSS, vertex / 4u / ACROSS);
    let corner = vec2u((vertex + 1u) >> 1u, vertex >> 1u) & vec2u(1u);  // anticlockwise from (0, 0)
    let cells = vec2f(vec2u(ACROSS, ALONG));
    let uv = vec2f(cell + corner) / cells;

    // A member's first row says where its vertices begin; its constants follow.
    let own = member * ROWS_PER_MEMBER;
    let found = corner_of(own + 1u, uv, (1.0 - 2.0 * vec2f(corner)) / cells);
    let row = (u32(fetch(own_rows, own).x) + vertex) * ROWS_PER_VERTEX;
    vertices[row] = vec4f(found[0], uv.x);
    vertices[row + 1u] = vec4f(found[1], uv.y);
}
