// A ray against a mesh: its bottom-level BVH (BLAS) is traversed, and the four triangles of each leaf
// are tested at once.
//
// The test is the watertight one of Woop, Benthin and Wald (2013), by which no ray slips between
// neighbours. It works in a sheared space where the ray leaves the origin along z.

// #import geometry/blas

fn intersect_mesh(instance: u32, ray: Ray, nearest_so_far: Hit) -> Hit {
    let slabs = slabs_for(ray);
    let shear = shear_for(ray, slabs.inverse);
    var hit = nearest_so_far;
    var stack: array<StackEntry, STACK_SIZE>;
    var traversal = Traversal(load_instance(instance).root, 0u);
    loop {
        let leaf = next_leaf(blas_nodes, slabs, &traversal, &stack, &hit);
        if leaf == NOTHING {
            break;
        }
        hit = nearest_in_leaf(hit, instance, leaf, distances_to_triangles(ROWS_PER_LEAF * leaf, shear));
        if is_occluded(hit, instance) {
            break;
        }
    }
    return hit;
}

struct Shear {
    axes: vec3u,  // permuted so that the one along which the ray goes most comes last
    origin: vec3f,
    slopes: vec3f,
}

fn shear_for(ray: Ray, inverse: vec3f) -> Shear {
    let size = abs(ray.direction);
    let is_x = size.x > max(size.y, size.z);
    let is_y = size.y > size.z;
    return Shear(
        select(select(vec3u(0u, 1u, 2u), vec3u(2u, 0u, 1u), is_y), vec3u(1u, 2u, 0u), is_x),
        permuted(ray.origin, is_x, is_y),
        vec3f(permuted(ray.direction, is_x, is_y).xy, 1.0) * permuted(inverse, is_x, is_y).z,
    );
}

fn permuted(v: vec3f, is_x: bool, is_y: bool) -> vec3f {
    return select(select(v, v.zxy, is_y), v.yzx, is_x);
}

// The x, the y and the z of one corner of four triangles.
fn sheared(row: u32, shear: Shear) -> mat3x4f {
    let z = fetch(blas_leaves, row + shear.axes.z) - shear.origin.z;
    return mat3x4f(
        fetch(blas_leaves, row + shear.axes.x) - shear.origin.x - shear.slopes.x * z,
        fetch(blas_leaves, row + shear.axes.y) - shear.origin.y - shear.slopes.y * z,
        shear.slopes.z * z,
    );
}

fn distances_to_triangles(row: u32, shear: Shear) -> vec4f {
    let a = sheared(row, shear);
    let b = sheared(row + 3u, shear);
    let c = sheared(row + 6u, shear);
    // Each edge's sign is found by comparing two products. Their difference could be fused into
    // one multiply-add, and would then round differently in the triangle on the edge's other side.
    let plus = mat3x4f(c[0] * b[1], a[0] * c[1], b[0] * a[1]);
    let minus = mat3x4f(c[1] * b[0], a[1] * c[0], b[1] * a[0]);
    let is_left = (plus[0] < minus[0]) | (plus[1] < minus[1]) | (plus[2] < minus[2]);
    let is_right = (plus[0] > minus[0]) | (plus[1] > minus[1]) | (plus[2] > minus[2]);

    // The edge functions are the barycentric coordinates, but for their sum.
    let u = plus[0] - minus[0];
    let v = plus[1] - minus[1];
    let w = plus[2] - minus[2];
    let total = u + v + w;
    let distances = (u * a[2] + v * b[2] + w * c[2]) / total;
    var is_hit = (is_left != is_right) & (total != vec4f(0.0)) & (distances > vec4f(0.0));
    // Their sign says which way the corners wind, as seen along z.
    if HAS_SINGLE_SIDES && culls_backs {
        is_hit &= is_right == vec4<bool>(shear.slopes.z > 0.0);
    }
    return select(vec4f(MISSED), distances, is_hit);
}
