// The nearest thing that a ray meets.

fn closest_hit(ray: Ray) -> Hit {
    var hit = Hit(ray.t_max, NOTHING, 0u, 0u);
    // A ray that is not a number would enter every box.
    if ray.t_max > 0.0 && dot(ray.origin, ray.direction) < ENDLESS {
        for (var plane = 0u; plane < FIRST_SPHERE; plane++) {
            try_instance(plane, ray, &hit);
        }
        if HAS_TREE {
            walk_instances(ray, &hit);
        } else if LISTED_NODES > 0u {
            try_listed(ray, &hit);
        }
    }
    return hit;
}

// Up to 16 instances need no tree. All of their boxes are tested, and then entered nearest first.
fn try_listed(ray: Ray, hit: ptr<function, Hit>) {
    let slabs = slabs_for(ray);
    var keys: array<vec4u, 4>;  // a distance, with the instance in place of its last bits
    for (var node = 0u; node < LISTED_NODES; node++) {
        let entries = enter(top_nodes, ROWS_PER_NODE * node, slabs, horizon(*hit));
        let bits = bitcast<vec4u>(entries.distances) & vec4u(0x7ffffff0u);
        keys[node] = select(vec4u(LEAF), bits + 4u * node + vec4u(0u, 1u, 2u, 3u), entries.are_met);
    }
    var done = 0u;  // the keys below this wrap round to the far end when it is subtracted
    loop {
        var least = vec4u(LEAF - done);
        for (var node = 0u; node < LISTED_NODES; node++) {
            least = min(least, keys[node] - done);
        }
        let key = done + min(min(least.x, least.y), min(least.z, least.w));
        if key >= LEAF || key > (bitcast<u32>(horizon(*hit)) | 15u) {
            break;
        }
        let instance = FIRST_SPHERE + (key & 15u);
        try_instance(instance, ray, hit);
        if is_settled(*hit, instance) {
            break;
        }
        done = key + 1u;
    }
}

fn walk_instances(ray: Ray, hit: ptr<function, Hit>) {
    let slabs = slabs_for(ray);
    var stack: array<Waiting, STACK_SIZE>;
    var walk = Walk(job.top_root, 0u);
    loop {
        let instance = next_leaf(top_nodes, slabs, &walk, &stack, hit);
        if instance == NOTHING {
            break;
        }
        try_instance(instance, ray, hit);
        if is_settled(*hit, instance) {
            break;
        }
    }
}

fn try_instance(instance: u32, ray: Ray, hit: ptr<function, Hit>) {
    if (load_instance(instance).flags & select(queue.wanted, VISIBLE, ray.width < 0.0)) == 0u {
        return;
    }
    // The direction is not normalised again, so distances along the ray are the same in both spaces.
    let m = mesh_from_render(instance);
    let direction = m * vec4f(ray.direction * depth_bias_factor(instance), 0.0);
    let inner = Ray(m * vec4f(ray.origin, 1.0), ray.t_max, direction, abs(ray.width));
    var distance = MISSED;
    if is_mesh(instance) {
        walk_mesh(instance, inner, hit);
    } else if is_field(instance) {
        distance = distance_to_field(instance, inner, (*hit).distance);
    } else if is_plane(instance) {
        distance = distance_to_plane(inner);
    } else if HAS_SPHERES {
        distance = distance_to_sphere(inner);
    }
    if distance < (*hit).distance {
        *hit = Hit(distance, instance, 0u, (*hit).cost);
    }
    (*hit).cost += 1u;
}

// Any opaque thing ends a shadow ray; there is no need to find the nearest.
fn is_settled(hit: Hit, instance: u32) -> bool {
    let is_opaque = (load_instance(instance).flags & SEE_THROUGH) == 0u;
    return queue.wanted != VISIBLE && hit.instance == instance && is_opaque;
}

// The plane y = 0, out to where float32 can no longer tell its points apart.
fn distance_to_plane(ray: Ray) -> f32 {
    let distance = -ray.origin.y / ray.direction.y;
    let is_steep = abs(ray.direction.y) > 1e-7 * largest(abs(ray.direction));
    return select(MISSED, distance, is_steep && distance > 0.0);
}

// The sphere of radius 1. The schoolbook formula subtracts nearly equal numbers when the sphere is
// far away or very large; this one does not (Haines et al., Ray Tracing Gems, 2019).
fn distance_to_sphere(ray: Ray) -> f32 {
    let speed2 = dot(ray.direction, ray.direction);
    let middle = -dot(ray.origin, ray.direction) / speed2;
    let closest = ray.origin + middle * ray.direction;
    let half_chord2 = (1.0 - dot(closest, closest)) / speed2;
    let one = middle + select(-1.0, 1.0, middle >= 0.0) * sqrt(max(half_chord2, 0.0));
    let other = (dot(ray.origin, ray.origin) - 1.0) / (speed2 * one);
    let distance = select(max(one, other), min(one, other), min(one, other) > 0.0);
    return select(MISSED, distance, half_chord2 > 0.0 && distance > 0.0);
}
