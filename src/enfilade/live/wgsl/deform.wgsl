// The deformer pass: one thread for each vertex of each mesh in a family of deformers. The generated
// `deform` turns a vertex's attributes into a position and a normal, which go in the vertex buffer.

@group(0) @binding(1) var member_rows: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> vertices: array<vec4f>;
@group(0) @binding(3) var attributes: texture_2d<u32>;

struct Deformed {
    position: vec3f,
    normal: vec3f,
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let member = id.x / VERTEX_COUNT;
    let vertex = id.x % VERTEX_COUNT;
    if member >= MEMBER_COUNT {
        return;
    }
    // A member's first row says where its vertices begin; its constants follow.
    let first_row = member * ROWS_PER_MEMBER;
    let deformed = deform(first_row + 1u, vertex * ATTRIBUTE_COUNT);
    let row = (u32(fetch(member_rows, first_row).x) + vertex) * ROWS_PER_VERTEX;
    let uv = fetch(attributes, vertex * ATTRIBUTE_COUNT).xy;
    vertices[row] = vec4f(deformed.position, uv.x);
    vertices[row + 1u] = vec4f(deformed.normal, uv.y);
}
