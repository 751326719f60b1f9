// The intersect pass: the nearest thing that each ray meets. If the CPU has already searched the
// meshes, the search goes on from what it found.

@group(0) @binding(9) var<storage, read_write> hits_out: array<Hit>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    var hit = Hit(ray.reach, NOTHING, 0u, 0u);
    var cost_so_far = 0u;
    if CPU_WENT_FIRST {
        hit = load_hit(id.x);
        cost_so_far = hit.cost;
        hit.cost = 0u;
    }
    for (var instance = 0u; instance < LOOSE_COUNT; instance++) {
        try_exact_shape(instance, ray, &hit);
    }
    if HAS_TREE && ray.reach > 0.0 {
        walk_instances(ray, &hit);
    }
    hit.cost += cost_so_far;
    hits_out[id.x] = hit;
    check_loops();
}

fn flags_of(hit: Hit) -> u32 {
    return select(SEE_THROUGH, load_instance(hit.instance).flags, hit.instance != NOTHING);
}

fn is_wanted(instance: u32, ray: Ray) -> bool {
    return (load_instance(instance).flags & select(queue.wanted, VISIBLE, ray.width < 0.0)) != 0u;
}

// The direction is not normalised again, so distances along the ray are the same in both spaces.
fn in_mesh_space(ray: Ray, instance: u32) -> Ray {
    let m = mesh_from_render(instance);
    let direction = m * vec4f(ray.direction * speed_for(instance), 0.0);
    return Ray(m * vec4f(ray.origin, 1.0), ray.reach, direction, abs(ray.width));
}

fn try_exact_shape(instance: u32, ray: Ray, hit: ptr<function, Hit>) {
    let inner = in_mesh_space(ray, instance);
    var distance = MISSED;
    if is_plane(instance) {
        distance = distance_to_plane(inner);
    } else if is_field(instance) {
        let is_open = is_wanted(instance, ray) && !is_settled(*hit, (*hit).instance, flags_of(*hit));
        distance = distance_to_field(instance, inner, select(0.0, (*hit).distance, is_open));
    } else if HAS_SPHERES {
        distance = distance_to_sphere(inner);
    }
    if distance < (*hit).distance && is_wanted(instance, ray) {
        *hit = Hit(distance, instance, 0u, (*hit).cost);
    }
    (*hit).cost += 1u;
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
