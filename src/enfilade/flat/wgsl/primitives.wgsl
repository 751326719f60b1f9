// A primitive is a shape, given by a signed distance field, with a material. This file unpacks both
// from the scene's table, which layout.py packs, and says which of two primitives has priority where
// they overlap. The inside of a primitive is also a medium, which has the same number.

@group(0) @binding(4) var table: texture_2d<u32>;

const NONE = 0xffffffffu;  // no primitive; as a medium, the vacuum
const UNBOUNDED = 1e30;    // the length of a ray that escapes

struct Ray {
    origin: vec2f,
    direction: vec2f,
}

// In metres. They are data, so that a scene at any scale has the same shaders.
struct SceneSize {
    view: f32,     // the height of the picture
    horizon: f32,  // the radius at which unbounded shapes are cut off
    far: f32,      // a radius that nothing comes near to
}

fn scene_size() -> SceneSize {
    let row = fetch(table, SIZE_ROW);
    return SceneSize(row.x, row.y, row.z);
}

// A primitive's rows of the table, and the four numbers in each.
const POSE = 0u;        // heading (2), position (2)
const KIND = 1u;        // scale, the field's row, is opaque, is unbounded
const REFLECTION = 2u;  // colour (3), reflectivity
const EMISSION = 3u;    // a spectrum; see spectrum.wgsl
const REFRACTION = 4u;  // refractivity, index, Cauchy's B, roughness
const INTERIOR = 5u;    // absorption (3), is a fractal
const SIZES = 6u;       // epsilon, normal step, dilation, area

fn primitive_row(primitive: u32, row: u32) -> vec4f {
    return fetch(table, PRIMITIVE_ROWS * select(primitive, 0u, primitive == NONE) + row);
}

struct Material {
    color: vec3f,
    reflectivity: f32,
    refractivity: f32,
    ior: f32,
    cauchy_b: f32,
    roughness: f32,
    absorption: vec3f,
}

fn material_of(primitive: u32) -> Material {
    let a = primitive_row(primitive, REFLECTION);
    let b = primitive_row(primitive, REFRACTION);
    return Material(a.rgb, a.w, b.x, b.y, b.z, b.w, primitive_row(primitive, INTERIOR).rgb);
}

// The field is evaluated in the shape's local space. precision.py explains the two small lengths.
struct Shape {
    field: Field,
    position: vec2f,
    heading: vec2f,  // the cosine and sine of its rotation
    scale: f32,
    normal_step: f32,
    dilation: f32,
    is_unbounded: bool,
    is_fractal: bool,  // It has filaments with no inside, which a ray hits by coming near.
}

fn shape_of(primitive: u32) -> Shape {
    let pose = primitive_row(primitive, POSE);
    let kind = primitive_row(primitive, KIND);
    let sizes = primitive_row(primitive, SIZES);
    let is_fractal = HAS_FRACTALS && primitive_row(primitive, INTERIOR).w > 0.0;
    return Shape(load_field(u32(kind.y)), pose.zw, pose.xy, kind.x, sizes.y, sizes.z, is_unbounded(primitive), is_fractal);
}

fn is_opaque(primitive: u32) -> bool {
    return primitive != NONE && (!HAS_MEDIA || primitive_row(primitive, KIND).z > 0.0);
}

fn is_unbounded(primitive: u32) -> bool {
    return HAS_UNBOUNDED && primitive_row(primitive, KIND).w > 0.0;
}

// The ray epsilon: an offset in metres that is sure to leave a primitive's surface near some point,
// whatever was lost in rounding. Surfaces that are nearer than this to each other touch.
fn epsilon_at(primitive: u32, point: vec2f) -> f32 {
    return max(primitive_row(primitive, SIZES).x, ROUNDING * (abs(point.x) + abs(point.y)));
}

// Nested media are resolved by priority (Schmidt and Budge, 2002). An opaque primitive comes before
// a clear one, and then the one of less area, so that what lies within another fills its place.
fn higher_priority(a: u32, b: u32) -> u32 {
    if !HAS_OVERLAPS {
        return min(a, b);  // opaque primitives have the lower numbers
    }
    let ranks = vec2u(2u * u32(!is_opaque(a)) + u32(is_unbounded(a)), 2u * u32(!is_opaque(b)) + u32(is_unbounded(b)));
    let areas = vec2f(primitive_row(a, SIZES).w, primitive_row(b, SIZES).w);
    let is_a_first = select(ranks.x < ranks.y, areas.x < areas.y, ranks.x == ranks.y);
    // Two of one size keep their order, whatever the errors with which they were measured.
    let is_tie = ranks.x == ranks.y && abs(areas.x - areas.y) <= select(5e-4, 0.0, is_unbounded(a)) * areas.x;
    return select(select(b, a, is_a_first), min(a, b), is_tie || a == NONE || b == NONE);
}

// By the angle whose cosine and sine are `heading`.
fn rotate(v: vec2f, heading: vec2f) -> vec2f {
    return heading.x * v + heading.y * left_of(v);
}

fn left_of(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn local_direction(shape: Shape, direction: vec2f) -> vec2f {
    return rotate(direction, vec2f(shape.heading.x, -shape.heading.y));
}

fn local_point(shape: Shape, point: vec2f) -> vec2f {
    return local_direction(shape, point - shape.position) / shape.scale;
}

// The signed distance in local space. An unbounded shape is cut off at the horizon. A caller that
// gives the field's `family` as a constant has only that formula compiled in.
fn local_distance(family: u32, shape: Shape, local: vec2f) -> f32 {
    let to_surface = field_distance(family, shape.field.row, vec3f(local, 0.0)) * shape.field.step_scale - shape.dilation;
    if !HAS_UNBOUNDED {
        return to_surface;
    }
    let to_horizon = distance(local, local_point(shape, vec2f(0.0))) - scene_size().horizon / shape.scale;
    return select(to_surface, max(to_surface, to_horizon), shape.is_unbounded);
}

fn signed_distance(family: u32, primitive: u32, point: vec2f) -> f32 {
    let shape = shape_of(primitive);
    return local_distance(family, shape, local_point(shape, point)) * shape.scale;
}

// The span (t_min, t_max) in which a ray's line is inside a circle (x, y, radius). If the line
// misses, the span is empty and lies behind the ray.
fn span_in_circle(circle: vec3f, ray: Ray) -> vec2f {
    let t_nearest = dot(circle.xy - ray.origin, ray.direction);
    let offset = ray.origin + t_nearest * ray.direction - circle.xy;
    let half_chord_squared = circle.z * circle.z - dot(offset, offset);
    if half_chord_squared <= 0.0 {
        return vec2f(1.0, -1.0);
    }
    return t_nearest + vec2f(-1.0, 1.0) * (sqrt(half_chord_squared) + ROUNDING * abs(t_nearest));
}
