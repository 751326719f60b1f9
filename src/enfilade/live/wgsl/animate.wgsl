// Animation: one thread evaluates each cell of the table that is an expression, from the inputs.
// Its job names the expression's family, the row to fill, and where its own constants are. The
// generated `fill_in` holds the code of each family.

@group(0) @binding(1) var jobs: texture_2d<u32>;
@group(0) @binding(2) var own_rows: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> table: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = fetch_bits(jobs, id.x);  // those past the last are zero, which names no family
    fill_in(job.x, job.y, job.z);
}

fn load_matrix(row: u32) -> mat4x4f {
    return mat4x4f(table[row], table[row + 1u], table[row + 2u], table[row + 3u]);
}

fn store_matrix(row: u32, m: mat4x4f) {
    table[row] = m[0];
    table[row + 1u] = m[1];
    table[row + 2u] = m[2];
    table[row + 3u] = m[3];
}
