// The inverse of `project`: the point of render space that lands at a place on the screen, at a depth.

// #import live/view

// Each of the three coordinates puts the point on a plane, and it is where those meet (Cramer's rule).
fn unproject(place: vec2f, depth: f32) -> vec3f {
    let rows = transpose(view.clip_from_render);
    let a = rows[0] - place.x * rows[3];
    let b = rows[1] - place.y * rows[3];
    let c = view.clip_plane - depth * rows[3];
    let across = cross(a.xyz, b.xyz);
    return -(a.w * cross(b.xyz, c.xyz) + b.w * cross(c.xyz, a.xyz) + c.w * across) / dot(c.xyz, across);
}
