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

// The triangle that a point is on, for Gouraud shading. If there is none, the weights are zero.
struct Triangle {
    corners: mat3x3f,
    normals: mat3x3f,
    weights: vec3f,  // the point's barycentric coordinates
    nearness: f32,   // one over its distance from the eye
}

struct Surface {
    position: vec3f,   // in render space
    shadow_position: vec3f,    // in `live`, where to look up the shadow maps
    local: vec3f,      // in the object's own space
    geometric: vec3f,  // the geometric normal, on the viewer's side
    normal: vec3f,     // the shading normal, on the same side
    view: vec3f,       // towards the viewer
    uv: vec2f,
    uv2: vec2f,        // a mesh's second set, which changes by `uv2_dx` and `uv2_dy` across a pixel
    uv2_dx: vec2f,
    uv2_dy: vec2f,
    lightmap_uv: vec2f,  // in texels; or zero, if it has no lightmap
    color: vec3f,      // of the vertices
    alpha: f32,        // and theirs
    tangent: vec4f,    // a mesh's own, with the sign of the bitangent; or zero
    front: bool,       // whether the viewer sees the front
    reflected: f32,    // whether it is seen in a mirror
    to_light: vec3f,   // these two are set only while a Shaded material is asked about a light
    light: vec3f,
    dx: Differentials,
    dy: Differentials,
    triangle: Triangle,
}

// Either side of a surface may be seen, so turn both normals to the viewer. `outward` is the geometric normal of the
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

// Tangent space, whose columns are the tangent, the bitangent and the shading normal. The first two
// are unit vectors at right angles to the normal; they are skewed where the uvs are. Seen from behind,
// all three are reversed, so that a bump on the front is a dent in the back.
fn tangent_frame(s: Surface) -> mat3x3f {
    var axes = uv_directions(s);
    if any(s.tangent.xyz != vec3f(0.0)) {
        let tangent = unit(s.tangent.xyz - dot(s.tangent.xyz, s.normal) * s.normal);
        let is_right_handed = (s.tangent.w >= 0.0) == s.front;  // about the normal on this side
        axes = mat2x3f(tangent, cross(s.normal, tangent) * select(-1.0, 1.0, is_right_handed));
    }
    let side = select(-1.0, 1.0, s.front);
    return mat3x3f(side * axes[0], side * axes[1], s.normal);
}

// The directions in which u and v grow, from how they change across the pixel (Christian Schüler,
// 2006). Where they do not change, any two directions will do.
fn uv_directions(s: Surface) -> mat2x3f {
    let side = sign(dot(cross(s.dx.position, s.dy.position), s.normal));
    let across_x = side * cross(s.dy.position, s.normal);
    let across_y = side * cross(s.normal, s.dx.position);
    let along_u = unit(across_x * s.dx.uv.x + across_y * s.dy.uv.x);
    let along_v = unit(across_x * s.dx.uv.y + across_y * s.dy.uv.y);
    let is_mapped = dot(along_u, along_u) * dot(along_v, along_v) > 0.5;
    let spare = orthonormal_basis(s.normal);
    return mat2x3f(select(spare[0], along_u, is_mapped), select(spare[1], along_v, is_mapped));
}

// A tangent is carried along like a step on the surface. A mirroring reverses its bitangent's sign.
fn carried_tangent(m: mat3x3f, tangent: vec4f) -> vec4f {
    return vec4f(unit(m * tangent.xyz), tangent.w * sign(determinant(m)));
}

// Normal mapping. `texel` is in tangent space.
fn mapped_normal(s: Surface, texel: vec3f) -> vec3f {
    return unit(tangent_frame(s) * vec3f(texel.xy, max(texel.z, 1e-3)));
}

// The mirror direction. A shading normal can send it into the surface; then it is folded back out.
fn mirror_direction(s: Surface, normal: vec3f) -> vec3f {
    let mirrored = reflect(-s.view, normal);
    return mirrored - 2.0 * min(dot(mirrored, s.geometric), 0.0) * s.geometric;
}
