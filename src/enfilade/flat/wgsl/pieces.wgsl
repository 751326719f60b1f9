// The pieces of a scene: where each lies, how finely float32 can tell its edge, and which of two
// counts where they overlap.

@group(0) @binding(4) var table: texture_2d<u32>;

struct Ray {
    origin: vec2f,
    direction: vec2f,
}

// A piece has seven rows, which `_rows` in layout.py writes:
//   0: heading and position                    4: refractivity, ior, Cauchy's B, roughness
//   1: scale, field, is opaque, is endless     5: absorption, is a fractal
//   2: colour and reflectivity                 6: nudge, step, growth (see precision.py), area
//   3: emission
fn piece_row(piece: u32, row: u32) -> vec4f {
    return fetch(table, PIECE_ROWS * select(piece, 0u, piece == NOTHING) + row);
}

fn is_opaque(piece: u32) -> bool {
    return piece != NOTHING && (!HAS_MEDIA || piece_row(piece, 1u).z > 0.0);
}

fn is_endless(piece: u32) -> bool {
    return HAS_ENDLESS && piece_row(piece, 1u).w > 0.0;
}

// The piece that fills a place which two share. An opaque one counts before a clear one, and then
// the one of less area, so that what lies within another counts before it.
fn foremost(a: u32, b: u32) -> u32 {
    if !HAS_OVERLAPS {
        return min(a, b);  // opaque pieces have the lower numbers
    }
    let kinds = vec2u(2u * u32(!is_opaque(a)) + u32(is_endless(a)), 2u * u32(!is_opaque(b)) + u32(is_endless(b)));
    let areas = vec2f(piece_row(a, 6u).w, piece_row(b, 6u).w);
    let is_a_first = select(kinds.x < kinds.y, areas.x < areas.y, kinds.x == kinds.y);
    // Two of one size keep their order, whatever the errors with which they were measured.
    let is_alike = kinds.x == kinds.y && abs(areas.x - areas.y) <= select(5e-4, 0.0, is_endless(a)) * areas.x;
    let is_even = is_alike || a == NOTHING || b == NOTHING;
    return select(select(b, a, is_a_first), min(a, b), is_even);
}

// A step that is sure to get off a piece's edge near some point, whatever was lost in rounding.
// Things that are nearer than this to each other touch.
fn nudge_at(piece: u32, point: vec2f) -> f32 {
    return max(piece_row(piece, 6u).x, ROUNDING * (abs(point.x) + abs(point.y)));
}

fn turned(v: vec2f, by: vec2f) -> vec2f {
    return by.x * v + by.y * left_of(v);
}

fn left_of(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

// A piece's field, which is worked out in a space of its own.
struct Shape {
    field: Field,
    position: vec2f,
    heading: vec2f,
    scale: f32,
    step: f32,    // between the points from which a normal is found
    growth: f32,  // of a film that is too thin for float32
    is_endless: bool,
    is_fractal: bool,  // with threads that have no inside, and that a ray meets by coming near
}

fn shape_of(piece: u32) -> Shape {
    let place = piece_row(piece, 0u);
    let about = piece_row(piece, 1u);
    let fine = piece_row(piece, 6u);
    let is_fractal = piece_row(piece, 5u).w > 0.0;
    return Shape(load_field(u32(about.y)), place.zw, place.xy, about.x, fine.y, fine.z, is_endless(piece), is_fractal);
}

fn own_direction(shape: Shape, direction: vec2f) -> vec2f {
    return turned(direction, vec2f(shape.heading.x, -shape.heading.y));
}

fn own_point(shape: Shape, point: vec2f) -> vec2f {
    return own_direction(shape, point - shape.position) / shape.scale;
}

// The signed distance in the shape's own space. An endless shape is cut off at the horizon.
fn own_distance(family: u32, shape: Shape, own: vec2f) -> f32 {
    let to_edge = field_distance(family, shape.field.row, vec3f(own, 0.0)) * shape.field.caution - shape.growth;
    if !HAS_ENDLESS {
        return to_edge;
    }
    let to_horizon = distance(own, own_point(shape, vec2f(0.0))) - HORIZON / shape.scale;
    return select(to_edge, max(to_edge, to_horizon), shape.is_endless);
}

fn distance_to(family: u32, piece: u32, point: vec2f) -> f32 {
    let shape = shape_of(piece);
    return own_distance(family, shape, own_point(shape, point)) * shape.scale;
}

// Where a ray is inside a circle. If it misses, that ends before it begins.
fn chord(circle: vec3f, ray: Ray) -> vec2f {
    let middle = dot(circle.xy - ray.origin, ray.direction);
    let gap = ray.origin + middle * ray.direction - circle.xy;
    let half2 = circle.z * circle.z - dot(gap, gap);
    if half2 <= 0.0 {
        return vec2f(1.0, -1.0);
    }
    return middle + vec2f(-1.0, 1.0) * (sqrt(half2) + ROUNDING * abs(middle));
}
