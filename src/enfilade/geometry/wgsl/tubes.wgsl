// The tubes of `Lines` and `Arrows`. See kind.wgsl for the interface; `intersect_tubes` is in
// tubes_blas.wgsl. A tube's "face" is the number of its first row, in the table of vertices.

// #import geometry/points

fn point_on_tubes(instance: u32, near: NearPoint) -> ShapePoint {
    let tube = load_tube(vertices, near.face);
    let magnitude = max_component(max(abs(tube.start.xyz), abs(tube.end.xyz))) + max(tube.start.w, tube.end.w);
    return round_shape_point(point_on_tube(vertices, near.face, near.position), 2.0 * magnitude);
}

fn corners_of_tubes(face: u32) -> mat3x4f {
    let start = fetch(vertices, face);
    let end = fetch(vertices, face + 1u);
    return mat3x4f(start, vec4f(start.w, end.w, 0.0, 0.0), end);
}

// A uniform point of the tube that was chosen: of its start, its side or its end, by their areas.
fn sample_tubes_emitter(shape: EmitterShape, viewer: vec3f, u: vec2f) -> ShapeSample {
    let corners = shape.corners;
    let tube = tube_between(vec4f(corners[0].xyz, corners[1].x), vec4f(corners[2].xyz, corners[1].y));
    let radii = vec2f(tube.start.w, tube.end.w);
    let sine = select(clamp(tube.narrowing, -1.0, 1.0), 0.0, tube.has_flat_ends);
    let rims = radii * sqrt(1.0 - sine * sine);
    let heights = vec2f(0.0, tube.length) + sine * radii;
    // Each area is over π. A round end is a cap of its ball, and this deep in radii.
    let depths = vec2f(1.0 + sine, 1.0 - sine);
    let ends = radii * radii * select(2.0 * depths, vec2f(1.0), tube.has_flat_ends);
    let slant = vec2f(heights.y - heights.x, rims.x - rims.y);
    let side = (rims.x + rims.y) * length(slant);
    let chosen = u.x * (ends.x + side + ends.y);

    // Find the point's profile and its normal's: how far they go out from the axis, and along it.
    var profile: vec2f;
    var normal: vec2f;
    if chosen > ends.x && chosen < ends.x + side {
        let fraction = (chosen - ends.x) / side;
        let radius = sqrt(mix(rims.x * rims.x, rims.y * rims.y, fraction));
        profile = vec2f(radius, mix(heights.x, heights.y, fraction * (rims.x + rims.y) / max(rims.x + radius, 1e-30)));
        normal = slant / length(slant);
    } else {
        let end = u32(chosen > ends.x);
        let fraction = saturate((chosen - f32(end) * (ends.x + side)) / max(ends[end], 1e-30));
        let cosine = select(1.0 - fraction * depths[end], 1.0, tube.has_flat_ends);
        normal = vec2f(sqrt(saturate(1.0 - cosine * cosine)), (2.0 * f32(end) - 1.0) * cosine);
        profile = radii[end] * select(normal, vec2f(sqrt(fraction), 0.0), tube.has_flat_ends);
        profile.y += f32(end) * tube.length;
    }

    // Turn them about the axis.
    let outwards = orthonormal_basis(tube.axis) * vec3f(cos(TAU * u.y - PI), sin(TAU * u.y - PI), 0.0);
    let turned = mat2x3f(outwards, tube.axis);
    return ShapeSample(tube.start.xyz - viewer + turned * profile, turned * normal);
}

fn tubes_emitter_pdf(shape: EmitterShape, viewer: vec3f, sample: ShapeSample) -> f32 {
    return solid_angle_pdf(1.0 / shape.area, sample);
}
