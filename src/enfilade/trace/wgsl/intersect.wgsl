// The closest hit of a ray, through a two-level acceleration structure. The top level (TLAS) is a
// BVH over the instances' boxes. At each of its leaves the ray is carried into that instance's mesh
// space and given to its kind of geometry, which may have a bottom level (BLAS) of its own.

// #import trace/traverse
// #import trace/single_sides

@group(0) @binding(16) var tlas_nodes: texture_2d<u32>;

fn closest_hit(ray: Ray) -> Hit {
    var hit = Hit(ray.t_max, NOTHING, 0u, 0u);
    // A ray that is not a number would enter every box.
    if ray.t_max > 0.0 && dot(ray.origin, ray.direction) < ENDLESS {
        // The instances that have no bounds come first, and are always tested.
        for (var instance = 0u; instance < FIRST_BOUNDED; instance++) {
            intersect_instance(instance, ray, &hit);
        }
        if HAS_TLAS {
            traverse_tlas(ray, &hit);
        } else if LISTED_NODES > 0u {
            traverse_list(ray, &hit);
        }
    }
    return hit;
}

fn traverse_tlas(ray: Ray, hit: ptr<function, Hit>) {
    let slabs = slabs_for(ray);
    var stack: array<StackEntry, STACK_SIZE>;
    var traversal = Traversal(job.top_root, 0u);
    loop {
        let instance = next_leaf(tlas_nodes, slabs, &traversal, &stack, hit);
        if instance == NOTHING {
            break;
        }
        intersect_instance(instance, ray, hit);
        if is_occluded(*hit, instance) {
            break;
        }
    }
}

// Up to 16 instances need no tree. All of their boxes are tested, and then entered nearest first.
fn traverse_list(ray: Ray, hit: ptr<function, Hit>) {
    // A key is the bits of a distance, which sort as it does, with the instance in the last four.
    let slabs = slabs_for(ray);
    var keys: array<vec4u, 4>;
    for (var node = 0u; node < LISTED_NODES; node++) {
        let boxes = intersect_node(tlas_nodes, node, slabs, cull_distance(*hit));
        let bits = bitcast<vec4u>(boxes.t_enter) & vec4u(0x7ffffff0u);
        keys[node] = select(vec4u(LEAF), bits + 4u * node + vec4u(0u, 1u, 2u, 3u), boxes.are_hit);
    }
    var done = 0u;  // the keys below this wrap round to the far end when it is subtracted
    loop {
        var least = vec4u(LEAF - done);
        for (var node = 0u; node < LISTED_NODES; node++) {
            least = min(least, keys[node] - done);
        }
        let key = done + min(min(least.x, least.y), min(least.z, least.w));
        if key >= LEAF || key > (bitcast<u32>(cull_distance(*hit)) | 15u) {
            break;
        }
        let instance = FIRST_BOUNDED + (key & 15u);
        intersect_instance(instance, ray, hit);
        if is_occluded(*hit, instance) {
            break;
        }
        done = key + 1u;
    }
}

fn intersect_instance(instance: u32, ray: Ray, hit: ptr<function, Hit>) {
    let flags = load_instance(instance).flags;
    let is_hull = HAS_INVERTED_HULLS && (flags & INVERTED_HULL) != 0u;
    if (flags & select(queue.wanted, VISIBLE, is_stopped_by_all(ray))) == 0u || (is_hull && is_stopped_by_all(ray)) {
        return;
    }
    let is_other_solid = medium_of(instance) > 0u && medium_of(instance) != touched_medium;
    if HAS_NESTED_MEDIA && touched_medium > 0u && !is_other_solid {
        return;
    }
    // The direction is not normalised again, so distances along the ray are the same in both spaces.
    let matrix = mesh_from_render(instance);
    let direction = matrix * vec4f(ray.direction * depth_bias_factor(instance), 0.0);
    let mesh_ray = Ray(matrix * vec4f(ray.origin, 1.0), ray.t_max, direction, abs(ray.width));
    let is_one_way = HAS_SINGLE_SIDES && is_line_of_sight(ray);
    let may_be_inside_hull = is_hull && has_been_reflected;
    culls_backs = is_one_way && (flags & CULLS_ITS_BACKS) != 0u && !may_be_inside_hull;
    if is_one_way && (may_be_inside_hull || (HAS_BACKS_TO_PASS && (flags & BACKS_TO_PASS) != 0u)) {
        *hit = nearest_front(instance, mesh_ray, *hit, is_hull);
    } else {
        *hit = intersect_shape(kind_of(instance), instance, mesh_ray, *hit);
    }
    (*hit).cost += 1u;
}
