// The geometry of a shading point, as both the rasteriser and the ray tracers hand it to a material:
// its position, normals, texture coordinates and their differentials. Also here is what is derived
// from that alone, such as normal mapping.

// Differentials: how a point's coordinates change from one pixel to the next. They set the width of
// texture filters.
struct Differentials {
    position: vec3f,
    local: vec3f,
    uv: vec2f,
}

struct Surface {
    position: vec3f,   // in render space
    shadow_position: vec3f,    // in `live`, where to look up the shadow maps
    local: vec3f,      // in the object's own space
    geometric: vec3f,  // the geometric normal, on the viewer's side
    normal: vec3f,     // the shading normal, on the same side
    view: vec3f,       // towards the viewer
    uv: vec2f,
    color: vec3f,      // of the vertices
    front: bool,       // whether the viewer sees the front
    reflected: f32,    // whether it is seen in a mirror
    to_light: vec3f,   // these two are set only while a Shaded material is asked about a light
    light: vec3f,
    dx: Differentials,
    dy: Differentials,
}

// Surfaces are two-sided, so turn both normals to the viewer. `outward` is the geometric normal of the
// front; `given` is the interpolated vertex normal, or zero, and has the last word on which side
// the front is.
fn face_viewer(surface: Surface, outward: vec3f, given: vec3f) -> Surface {
    var s = surface;
    s.geometric = select(-outward, outward, dot(outward, s.view) >= 0.0);
    let shading = select(outward, unit(given), any(given != vec3f(0.0)));
    s.front = dot(shading, s.geometric) >= 0.0;
    s.normal = select(-shading, shading, s.front);
    return s;
}

// Normal mapping. `texel` is in tangent space: x along u, y along v, and z out of the surface. The
// tangents follow from how u and v change across the pixel (Christian Schüler, 2006).
fn mapped_normal(s: Surface, texel: vec3f) -> vec3f {
    let across_x = cross(s.dy.position, s.normal);
    let across_y = cross(s.normal, s.dx.position);
    let side = sign(dot(s.dx.position, across_x)) * select(-1.0, 1.0, s.front);
    let tangent = unit(across_x * s.dx.uv.x + across_y * s.dy.uv.x);
    let bitangent = unit(across_x * s.dx.uv.y + across_y * s.dy.uv.y);
    return unit(side * (texel.x * tangent + texel.y * bitangent) + max(texel.z, 1e-3) * s.normal);
}

// The mirror direction. A shading normal can send it into the surface; then it is folded back out.
fn mirror_direction(s: Surface, normal: vec3f) -> vec3f {
    let mirrored = reflect(-s.view, normal);
    return mirrored - 2.0 * min(dot(mirrored, s.geometric), 0.0) * s.geometric;
}
