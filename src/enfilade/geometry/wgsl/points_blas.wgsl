// A ray against many balls: their BLAS is traversed, and the four of each leaf are tested at once.

// #import geometry/blas

fn intersect_points(instance: u32, ray: Ray, nearest_so_far: Hit) -> Hit {
    let slabs = slabs_for(ray);
    var hit = nearest_so_far;
    var stack: array<StackEntry, STACK_SIZE>;
    var traversal = Traversal(load_instance(instance).root, 0u);
    loop {
        let leaf = next_leaf(blas_nodes, slabs, &traversal, &stack, &hit);
        if leaf == NOTHING {
            break;
        }
        hit = nearest_in_leaf(hit, instance, leaf, distances_to_balls(ROWS_PER_LEAF * leaf, ray));
        if is_occluded(hit, instance) {
            break;
        }
    }
    return hit;
}

// As `span_in_ball`. The leaf's first rows are the x, y and z of four centres, and then their radii.
fn distances_to_balls(row: u32, ray: Ray) -> vec4f {
    let x = fetch(blas_leaves, row) - ray.origin.x;
    let y = fetch(blas_leaves, row + 1u) - ray.origin.y;
    let z = fetch(blas_leaves, row + 2u) - ray.origin.z;
    let radii = fetch(blas_leaves, row + 3u);
    let d = ray.direction;
    let t_closest = (x * d.x + y * d.y + z * d.z) / dot(d, d);
    let closest = mat3x4f(t_closest * d.x - x, t_closest * d.y - y, t_closest * d.z - z);
    let half_chords2 = radii * radii - closest[0] * closest[0] - closest[1] * closest[1] - closest[2] * closest[2];
    let half_chords = sqrt(max(half_chords2, vec4f(0.0)) / dot(d, d));
    let is_leaving = (t_closest <= half_chords) & vec4<bool>(!(HAS_SINGLE_SIDES && culls_backs));
    let distances = t_closest + select(-half_chords, half_chords, is_leaving);
    return select(vec4f(MISSED), distances, (half_chords2 > vec4f(0.0)) & (distances > vec4f(0.0)));
}
