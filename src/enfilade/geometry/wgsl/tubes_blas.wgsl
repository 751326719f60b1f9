// A ray against many tubes: their BLAS is traversed, and those of each leaf are tested in turn.

// #import geometry/blas

fn intersect_tubes(instance: u32, ray: Ray, nearest_so_far: Hit) -> Hit {
    let slabs = slabs_for(ray);
    let is_see_through = (load_instance(instance).flags & SEE_THROUGH) != 0u;
    var hit = nearest_so_far;
    var stack: array<StackEntry, STACK_SIZE>;
    var traversal = Traversal(load_instance(instance).root, 0u);
    loop {
        let leaf = next_leaf(blas_nodes, slabs, &traversal, &stack, &hit);
        if leaf == NOTHING {
            break;
        }
        let firsts = fetch_bits(blas_leaves, ROWS_PER_LEAF * leaf + FACE_ROW);
        var distances = vec4f(MISSED);
        for (var n = 0u; n < 4u; n++) {
            distances[n] = distance_to_tube(firsts[n], ray, is_see_through);
            if firsts[n] == firsts[3] {  // a leaf that is not full repeats its last
                break;
            }
        }
        hit = nearest_in_leaf(hit, instance, leaf, distances);
        if is_occluded(hit, instance) {
            break;
        }
    }
    return hit;
}

fn distance_to_tube(first: u32, ray: Ray, is_see_through: bool) -> f32 {
    let span = span_in_tube(load_tube(vertices, first), ray.origin, ray.direction);
    var are_hidden = vec2<bool>(false, HAS_SINGLE_SIDES && culls_backs);
    if is_see_through && span.x < span.y {
        are_hidden |= vec2<bool>(
            is_within_joint(vertices, first, ray.origin + span.x * ray.direction),
            is_within_joint(vertices, first, ray.origin + span.y * ray.direction),
        );
    }
    return first_of_span(span, 0.0, are_hidden);
}
