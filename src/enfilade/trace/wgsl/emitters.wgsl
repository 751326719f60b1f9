// What both tracers do with a sample of an emitter, once its kind of geometry has chosen one in
// mesh space: carry its pdf into render space, and find the radiance that leaves the point.

// A linear map crowds directions together by its determinant, over the cube of the factor by which
// it stretches that direction. `direction` is what it has made of a unit vector in render space.
fn solid_angle_jacobian(mesh_from_render: mat3x3f, direction: vec3f) -> f32 {
    return abs(determinant(mesh_from_render * inverseSqrt(dot(direction, direction))));
}

struct EmitterPoint {
    radiance: vec3f,
    position: vec3f,  // lifted clear of the surface, towards the viewer
}

// The point at the end of a ray in mesh space. `direction` and `cone_width` are in render space.
fn emitter_point(instance: u32, face: u32, ray: Ray, direction: vec3f, cone_width: f32) -> EmitterPoint {
    let t = locate_shape_emitter(kind_of(instance), instance, ray);
    let near = ray.origin + select(0.0, t, t < MISSED) * ray.direction;
    let there = interaction_at(instance, face, near, -direction, cone_width, 0.0);
    let radiance = emitted(there.material, there.surface) * there.material.opacity;
    let is_emitting = t < MISSED && there.material.model == EMISSIVE;
    return EmitterPoint(select(vec3f(0.0), radiance, is_emitting), there.surface.position + there.error_offset);
}
