// Morph targets and linear blend skinning: one thread moves one vertex from its place at rest, and
// writes it to the vertex buffer. scene/rigged_mesh.py has the same in NumPy; rigs.py packs the tables.

// #import shading/surface

@group(0) @binding(0) var at_rest: texture_2d<u32>;
@group(0) @binding(1) var offsets: texture_2d<u32>;     // of position, with its weight's number; normal; tangent
@group(0) @binding(2) var influences: texture_2d<u32>;  // a joint and its weight
@group(0) @binding(3) var track_rows: texture_2d<u32>;
@group(0) @binding(4) var joint_rows: texture_2d<u32>;
@group(0) @binding(5) var<storage, read_write> vertices: array<vec4f>;

// The rows of a vertex at rest.
const RUNS = 0u;      // where its influences start and end, and then its offsets
const FRAME = 1u;     // the origin of its mesh space, and 1 over that space's unit
const POSITION = 2u;  // and its number in the vertex buffer
const NORMAL = 3u;
const TANGENT = 4u;
const ROWS_AT_REST = 5u;

struct Vertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= THREADS {
        return;
    }
    let first = ROWS_AT_REST * id.x;
    let runs = fetch_bits(at_rest, first + RUNS);
    let position = fetch(at_rest, first + POSITION);
    var vertex = Vertex(position.xyz, fetch(at_rest, first + NORMAL).xyz, fetch(at_rest, first + TANGENT));
    if ROWS_PER_OFFSET > 0u {
        vertex = morphed(vertex, runs.z, runs.w);
    }
    vertex = skinned(vertex, runs.x, runs.y);

    // The fourth numbers of the first two rows are the uv, which stays.
    let frame = fetch(at_rest, first + FRAME);
    let row = u32(position.w) * ROWS_PER_VERTEX;
    vertices[row] = vec4f((vertex.position - frame.xyz) * frame.w, vertices[row].w);
    vertices[row + 1u] = vec4f(vertex.normal, vertices[row + 1u].w);
    if HAS_TANGENT_ROW {
        vertices[row + TANGENT_ROW] = vertex.tangent;
    }
}

// Add each target's offsets, by its weight.
fn morphed(given: Vertex, first: u32, end: u32) -> Vertex {
    var vertex = given;
    for (var index = first; index < end; index++) {
        let row = ROWS_PER_OFFSET * index;
        let offset = fetch(offsets, row);
        let weight = fetch(track_rows, u32(offset.w) / 4u)[u32(offset.w) % 4u];
        vertex.position += weight * offset.xyz;
        if ROWS_PER_OFFSET > 1u {
            vertex.normal += weight * fetch(offsets, row + 1u).xyz;
        }
        if ROWS_PER_OFFSET > 2u {
            vertex.tangent += weight * fetch(offsets, row + 2u);
        }
    }
    return vertex;
}

// Move it by the weighted mean of its joints' matrices. With no joints it stays.
fn skinned(vertex: Vertex, first: u32, end: u32) -> Vertex {
    var rows = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0) * f32(first == end);
    for (var index = first; index < end; index++) {
        let influence = fetch(influences, index);
        let row = 3u * u32(influence.x);
        let joint = mat3x4f(fetch(joint_rows, row), fetch(joint_rows, row + 1u), fetch(joint_rows, row + 2u));
        rows += influence.y * joint;
    }
    let linear = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let normal = unit(normal_matrix(linear) * vertex.normal);
    return Vertex(vec4f(vertex.position, 1.0) * rows, normal, carried_tangent(linear, vertex.tangent));
}
