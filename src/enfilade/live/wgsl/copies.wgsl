// The copies of an `Instances`. Each has four rows of a table: three of its matrix, and its colour.
// That matrix comes between the item's own, which places them all, and the one that places the
// original within the node that was copied.

@group(0) @binding(31) var copies: texture_2d<u32>;

fn copy_row(record: vec4u, row: u32) -> vec4f {
    return fetch(copies, 4u * (record.z >> 2u) + row);
}

fn render_from_mesh(record: vec4u) -> mat4x3f {
    let render_from_group = fetch_affine(table, ROWS_PER_ITEM * record.x);
    let group_from_node = transpose(mat3x4f(copy_row(record, 0u), copy_row(record, 1u), copy_row(record, 2u)));
    let node_from_mesh = fetch_affine(table, FIRST_ORIGINAL_ROW + 4u * record.x);
    return render_from_group * square(group_from_node) * square(node_from_mesh);
}

fn square(m: mat4x3f) -> mat4x4f {
    return mat4x4f(vec4f(m[0], 0.0), vec4f(m[1], 0.0), vec4f(m[2], 0.0), vec4f(m[3], 1.0));
}

fn tint_of(record: vec4u) -> vec4f {
    return copy_row(record, 3u);
}
