// A mesh of triangles. See kind.wgsl for the interface; `intersect_mesh` is in mesh_blas.wgsl.

fn point_on_mesh(instance: u32, near: NearPoint) -> ShapePoint {
    let corners = corner_rows(near.face, POSITION_ROW);
    let normals = corner_rows(near.face, NORMAL_ROW);
    var point: ShapePoint;

    // Put the point on the plane of the triangle, whose corners are a, b and c.
    let ab = corners[1] - corners[0];
    let ac = corners[2] - corners[0];
    let area = cross(ab.xyz, ac.xyz);
    let from_a = near.position - corners[0].xyz;
    point.normal = unit(area);
    point.position = near.position - dot(from_a, point.normal) * point.normal;
    point.magnitude = max_component(max(abs(corners[0].xyz), max(abs(corners[1].xyz), abs(corners[2].xyz))));

    // Find its barycentric coordinates. Those of b and c are linear in the point, with these gradients.
    let gradients = mat2x3f(cross(ac.xyz, point.normal), cross(point.normal, ab.xyz))
        * (1.0 / max(dot(area, point.normal), 1e-35));
    let bc = saturate(from_a * gradients);
    let weights = vec3f(max(1.0 - bc.x - bc.y, 0.0), bc) / max(bc.x + bc.y, 1.0);

    // Interpolate the vertices' attributes. u is packed after the position, and v after the normal.
    let blended = normals * weights;
    let along_v = vec2f(normals[1].w, normals[2].w) - normals[0].w;
    point.weights = weights;
    point.shading_normal = blended.xyz;
    point.uv = vec2f((corners * weights).w, blended.w);
    point.uv_gradients = gradients * mat2x2f(vec2f(ab.w, ac.w), along_v);
    if HAS_COLOR_ROW {
        point.color = corner_rows(near.face, COLOR_ROW) * weights;
        point.has_color = true;
    }
    if HAS_TANGENT_ROW {
        point.tangent = corner_rows(near.face, TANGENT_ROW) * weights;
    }
    if HAS_LIGHTMAP_ROW {
        point.lightmap_uv = (corner_rows(near.face, LIGHTMAP_ROW) * weights).xy;
    }
    if HAS_UV2_ROW {
        let uvs = corner_rows(near.face, UV2_ROW);
        point.uv2 = (uvs * weights).xy;
        point.uv2_gradients = gradients * transpose(mat2x2f((uvs[1] - uvs[0]).xy, (uvs[2] - uvs[0]).xy));
    }

    // Shadow rays that leave the flat face would be caught by its neighbours, in jagged steps: the
    // shadow terminator problem. So they start above each corner's tangent plane (Hanika, 2021).
    let side = sign(dot(point.normal, near.towards_viewer) * dot(point.normal, point.shading_normal));
    point.terminator_offset = weights.x * up_to_plane(point.position, corners[0].xyz, side * normals[0].xyz)
        + weights.y * up_to_plane(point.position, corners[1].xyz, side * normals[1].xyz)
        + weights.z * up_to_plane(point.position, corners[2].xyz, side * normals[2].xyz);
    return point;
}

fn up_to_plane(point: vec3f, corner: vec3f, normal: vec3f) -> vec3f {
    return max(dot(corner - point, normal), 0.0) * normal / max(dot(normal, normal), 1e-20);
}

fn corners_of_mesh(face: u32) -> mat3x4f {
    return corner_rows(face, POSITION_ROW);
}

// A uniform point of the triangle that was chosen.
fn sample_mesh_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let corners = shape.corners;
    let normal = unit(cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz));
    return ShapeSample((corners * sample_triangle(u)).xyz - viewer, normal);
}

fn mesh_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return solid_angle_pdf(1.0 / shape.area, sample);
}
