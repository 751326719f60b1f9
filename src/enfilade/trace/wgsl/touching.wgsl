// Solids that touch, as water does its glass. Their surfaces are in one place, and a ray that goes on from
// one has passed the other. So at a hit on a solid, the intersect pass looks for a second one just there.

// While this is set, only the solids other than that one can be hit.
var<private> touched_medium: u32;

// An instance's number among the media, or 0.
fn medium_of(instance: u32) -> u32 {
    return select(0u, load_instance(instance).flags >> 16u, HAS_MEDIA);
}

// Surfaces that are nearer to each other than this touch. The second term allows for rounding.
fn touching_gap(point: vec3f) -> f32 {
    return TOUCHING_GAP + 4e-6 * max_component(abs(point));
}

// What was found is kept in the upper half of the hit's `cost`.
fn touching_medium(hit: Hit) -> u32 {
    return select(0u, hit.cost >> 16u, HAS_NESTED_MEDIA);
}

fn with_touching_medium(hit: Hit, medium: u32) -> Hit {
    return Hit(hit.distance, hit.instance, hit.face, min(hit.cost, 0xffffu) | (medium << 16u));
}
