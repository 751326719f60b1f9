// What the picture of back faces holds at a pixel, in four 16-bit floats: the outward normal, the depth and
// the item. All but the item can be filtered.

// #import live/exit

// The view's own axes, with z straight ahead.
fn view_axes() -> mat3x3f {
    return orthonormal_basis(view_forward());
}

// It is never 0, which is for no face at all.
fn item_tag() -> f32 {
    return f32(seen_item % 2047u + 1u);
}

// The normal faces away, so its stereographic projection is small and has no seam. The depth is measured
// from the item's own origin, which keeps its precision.
fn back_face_texel(position: vec3f, outward: vec3f) -> vec4f {
    let normal = outward * view_axes();
    let depth = dot(position - solid_placement()[3], view_forward());
    return vec4f(normal.xy / max(1.0 + normal.z, 0.01), depth, item_tag());
}

fn back_face_normal(texel: vec4f, axes: mat3x3f) -> vec3f {
    let square = dot(texel.xy, texel.xy);
    return axes * vec3f(2.0 * texel.xy, 1.0 - square) / (1.0 + square);
}
