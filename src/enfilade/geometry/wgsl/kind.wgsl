// The interface between one kind of geometry and the ray tracers. The file of a kind named K defines
// these functions, and dispatch.py writes the code that chooses among the kinds:
//
//   intersect_K(instance, ray, hit) -> Hit             the nearer of `hit` and where the ray meets it
//   point_on_K(instance, near) -> ShapePoint           the surface at a point that a ray has found
//   sample_K_emitter(shape, viewer, u) -> ShapeSample  a random point of it, to light `viewer`
//   K_emitter_pdf(shape, viewer, sample) -> f32        that sample's pdf, per unit of solid angle
//   corners_of_K(face) -> mat3x4f                      if it has a BLAS: one face, for that sampling
//
// All of them work in mesh space, where a sphere is round and of radius 1 however its object is
// scaled. A ray's direction is not a unit vector there, so that t is the same as in render space.
// `Ray` and `Hit` are in trace/wgsl/rays.wgsl. The numbers that the kind's `parameters` gave are
// `shape_parameters(instance)` in the first two functions, and `shape.parameters` in the others.

// #import shading/warps

const MISSED = 3e38;

fn nearer(hit: Hit, instance: u32, t: f32) -> Hit {
    var result = hit;
    if t < hit.distance {
        result = Hit(t, instance, 0u, hit.cost);
    }
    return result;
}

// A point that is on a shape but for rounding, and the ray cone that found it.
struct NearPoint {
    position: vec3f,
    face: u32,
    towards_viewer: vec3f,  // a unit vector in render space, carried into mesh space
    cone_width: f32,        // in render space
}

// A shape's local geometry. Every kind sets position, normal, uv, uv_gradients and magnitude.
struct ShapePoint {
    position: vec3f,           // put back exactly on the surface
    normal: vec3f,             // the geometric normal, on the front; of any length
    shading_normal: vec3f,     // or zero, to shade with the geometric one
    uv: vec2f,
    uv_gradients: mat2x3f,     // how u and v change with the position
    uv2: vec2f,
    uv2_gradients: mat2x3f,
    lightmap_uv: vec2f,
    weights: vec3f,            // barycentric, if it is on a triangle
    color: vec4f,
    has_color: bool,           // if not, it is white
    tangent: vec4f,            // or zero, to follow the uvs
    terminator_offset: vec3f,  // from a flat face to the curved surface that its normals suggest
    magnitude: f32,            // the position's largest term (1 for a unit shape): rays start clear of its rounding
    tolerance: f32,            // any further error in the position, in render space
}

// What sampling an emitter may know of it. It may be in another space, so there is no instance.
struct EmitterShape {
    parameters: vec3f,  // the same as `shape_parameters` gives
    // For a kind of many faces: the one that was chosen, and the area of all that it stands for.
    corners: mat3x4f,
    area: f32,
}

struct ShapeSample {
    offset: vec3f,  // from the viewer to the point
    normal: vec3f,  // a unit vector, on the front
}

// A pdf per unit of area, as one per unit of solid angle: times distance² over the cosine.
fn solid_angle_pdf(area_pdf: f32, sample: ShapeSample) -> f32 {
    let cosine = abs(dot(unit(sample.offset), sample.normal));
    return select(0.0, area_pdf * dot(sample.offset, sample.offset) / cosine, cosine > 1e-7);
}

// 1 − cos θ of the cone in which a viewer sees a ball round the origin; from inside it, 2. For a
// narrow cone the subtraction would lose every digit, so it is written as sin² θ / (1 + cos θ).
fn cone_depth(viewer: vec3f, radius: f32) -> f32 {
    let sine2 = radius * radius / dot(viewer, viewer);
    return select(2.0, sine2 / (1.0 + sqrt(saturate(1.0 - sine2))), sine2 < 1.0);
}

// A direction that is uniform in that cone.
fn sample_cone_to_ball(viewer: vec3f, radius: f32, u: vec2f) -> vec3f {
    let along_z = sample_cap(vec2f(u.x * cone_depth(viewer, radius), u.y), 0.0);
    return orthonormal_basis(unit(vec3f(1e-9) - viewer)) * along_z;
}

fn cone_to_ball_pdf(viewer: vec3f, radius: f32) -> f32 {
    return 1.0 / (TAU * cone_depth(viewer, radius));
}
