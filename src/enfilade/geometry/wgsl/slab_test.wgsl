// The slab test (Kay and Kajiya, 1986). A box is three slabs, each between two parallel planes, and
// a ray is inside the box while it is inside all three.

// One over a direction, kept finite along an axis that the ray is at right angles to.
fn inverse_direction(direction: vec3f) -> vec3f {
    return 1.0 / select(vec3f(1e-25), direction, abs(direction) > vec3f(1e-25));
}

// The t at which a ray enters and leaves the cube from −1 to 1. If it misses, they are out of order.
fn span_in_cube(origin: vec3f, direction: vec3f) -> vec2f {
    let inverse = inverse_direction(direction);
    let to_low = (-1.0 - origin) * inverse;
    let to_high = (1.0 - origin) * inverse;
    return vec2f(max_component(min(to_low, to_high)), -max_component(-max(to_low, to_high)));
}
