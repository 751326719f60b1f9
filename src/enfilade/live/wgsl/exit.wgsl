// Where a ray leaves a solid. Each of the files that solids.py names has a function `exit_from` for it.

struct Exit {
    distance: f32,  // along the ray
    normal: vec3f,  // outwards; or zero if it was not found
}

fn solid_placement() -> mat4x3f {
    return fetch_affine(table, ROWS_PER_ITEM * seen_item);
}
