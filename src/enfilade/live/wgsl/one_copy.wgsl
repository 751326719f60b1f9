// In place of copies.wgsl, for an item that is drawn once.

fn render_from_mesh(record: vec4u) -> mat4x3f {
    return fetch_affine(table, ROWS_PER_ITEM * record.x);
}

fn tint_of(record: vec4u) -> vec4f {
    return vec4f(1.0);
}
