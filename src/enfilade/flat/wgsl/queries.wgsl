// Queries of the whole scene: which primitive a ray hits first, which holds a point, and which is
// nearest to one. Primitives whose fields share a formula come in groups (first, count) of at most
// 32, and are culled by their bounding circles. layout.py generates `closest_hit_within`,
// `medium_beside` and `nearest_surface`, which call the `…_in_group` functions here for each group.

struct Hit {
    crossing: Crossing,
    primitive: u32,
    t_touch: f32,  // the least of any primitive, crossed or not
    touched: u32,
}

// Where the ray in hand is known to cross one primitive, which is then not traced; see emitters.wgsl.
struct KnownHit {
    primitive: u32,
    t: f32,
}

const NO_KNOWN_HIT = KnownHit(NONE, NOWHERE);
var<private> known_hit: KnownHit = NO_KNOWN_HIT;

struct Bounds {
    circle: vec3f,
    primitive: u32,
}

fn bounds_at(index: u32) -> Bounds {
    let row = fetch(table, FIRST_BOUNDS + index);
    return Bounds(row.xyz, u32(row.w));
}

// A bit for each member of a group whose bounding circle meets a span of a ray.
fn cull(group: vec2u, ray: Ray, span: vec2f) -> u32 {
    var mask = 0u;
    for (var n = 0u; n < group.y; n++) {
        let inside = span_in_circle(bounds_at(group.x + n).circle, ray);
        mask |= u32(max(inside.x, span.x) <= min(inside.y, span.y)) << n;
    }
    return mask;
}

// The member with the lowest bit. If no bit is set, any will do.
fn first_in_mask(group: vec2u, mask: u32) -> Bounds {
    return bounds_at(group.x + min(firstTrailingBit(mask), group.y - 1u));
}

fn closest_hit_in_group(family: u32, group: vec2u, ray: Ray, t_min: f32, so_far: Hit) -> Hit {
    var closest = so_far;
    var mask = cull(group, ray, vec2f(t_min, closest.crossing.t));
    if mask == 0u {
        return closest;
    }
    // The test comes last, since Mesa runs a loop's body once more after its test has failed.
    loop {
        let bounds = first_in_mask(group, mask);
        let inside = span_in_circle(bounds.circle, ray);
        let span = vec2f(max(inside.x, t_min), min(inside.y, closest.crossing.t));
        let is_known = IS_LIGHT_TRACING && HAS_FRACTALS && bounds.primitive == known_hit.primitive;
        var crossing = trace_shape(family, bounds.primitive, ray, select(span, vec2f(0.0), is_known));
        if is_known && known_hit.t < NOWHERE {
            crossing.t = known_hit.t;
            crossing.local = local_point(shape_of(bounds.primitive), ray.origin + known_hit.t * ray.direction);
        }
        if crossing.t <= closest.crossing.t {
            closest = Hit(crossing, bounds.primitive, closest.t_touch, closest.touched);
        }
        if crossing.t_touch < closest.t_touch {
            closest = Hit(closest.crossing, closest.primitive, crossing.t_touch, bounds.primitive);
        }
        mask &= mask - 1u;
        if mask == 0u {
            break;
        }
    }
    return closest;
}

// Each primitive is tested `epsilon` along a direction from the point, or its own if that is longer.
fn medium_in_group(family: u32, group: vec2u, point: vec2f, direction: vec2f, epsilon: f32, so_far: u32) -> u32 {
    var medium = so_far;
    var mask = cull(group, Ray(point + epsilon * direction, vec2f(1.0, 0.0)), vec2f(0.0));
    if mask == 0u {
        return medium;
    }
    loop {
        let primitive = first_in_mask(group, mask).primitive;
        if signed_distance(family, primitive, point + max(epsilon, epsilon_at(primitive, point)) * direction) < 0.0 {
            medium = higher_priority(medium, primitive);
        }
        mask &= mask - 1u;
        if mask == 0u {
            break;
        }
    }
    return medium;
}

fn medium_at(point: vec2f) -> u32 {
    return medium_beside(point, vec2f(0.0), 0.0);
}

struct Nearest {
    primitive: u32,
    distance: f32,  // to its surface; negative inside it
    epsilon: f32,   // the longest of the surfaces that the point touches; 0 if it touches none
}

fn nearest_in_group(family: u32, group: vec2u, point: vec2f, so_far: Nearest) -> Nearest {
    var nearest = so_far;
    for (var n = 0u; n < group.y; n++) {
        let primitive = bounds_at(group.x + n).primitive;
        let distance = signed_distance(family, primitive, point);
        // A film that has been dilated still touches what lies on its true face.
        let shape = shape_of(primitive);
        let epsilon = epsilon_at(primitive, point) + shape.dilation * shape.scale;
        nearest.epsilon = max(nearest.epsilon, select(0.0, epsilon, abs(distance) < epsilon));
        if abs(distance) < abs(nearest.distance) {
            nearest = Nearest(primitive, distance, nearest.epsilon);
        }
    }
    return nearest;
}
