// Walking the two-level tree of boxes: the twin of traverse.py. The nodes are described in bvh.py.

@group(0) @binding(16) var top_nodes: texture_2d<u32>;
@group(0) @binding(17) var mesh_nodes: texture_2d<u32>;

const DEEPEST = 48;
const NO_TREE = -1;
const MISSED = 3e38;
// A ray that needs more tests than this is given up on, and the render fails with a message.
const MOST_STEPS = 30000u;

fn reciprocal(direction: vec3f) -> vec3f {
    return 1.0 / select(vec3f(1e-25), direction, abs(direction) > vec3f(1e-25));
}

// How far along the ray a box begins.
fn enter(low: vec3f, high: vec3f, ray: Ray, inverse: vec3f, reach: f32) -> f32 {
    let a = (low - ray.origin) * inverse;
    let b = (high - ray.origin) * inverse;
    let near = max(largest(min(a, b)), 0.0);
    let far = min(-largest(-max(a, b)), reach);
    // The slack keeps rounding from making a ray miss a box (Thiago Ize, 2013).
    return select(MISSED, near, near <= far * 1.0000004);
}

// The links of the children that the ray enters, nearer first, and NO_TREE for the others.
fn children(nodes: texture_2d<u32>, link: i32, ray: Ray, inverse: vec3f, reach: f32) -> vec2i {
    let row = 4u * u32(link);
    let a = fetch_bits(nodes, row);
    let b = fetch_bits(nodes, row + 2u);
    let entries = vec2f(
        enter(bitcast<vec3f>(a.xyz), fetch(nodes, row + 1u).xyz, ray, inverse, reach),
        enter(bitcast<vec3f>(b.xyz), fetch(nodes, row + 3u).xyz, ray, inverse, reach),
    );
    let links = select(vec2i(NO_TREE), bitcast<vec2i>(vec2u(a.w, b.w)), entries < vec2f(MISSED));
    return select(links.yx, links, entries.x <= entries.y);
}

// The components turned so that the one in which `direction` is largest comes last.
fn along_z(v: vec3f, direction: vec3f) -> vec3f {
    let size = abs(direction);
    return select(select(v, v.zxy, size.y > size.z), v.yzx, size.x > max(size.y, size.z));
}

// A corner in a space where the ray leaves the origin along z.
fn sheared(corner: vec3f, ray: Ray) -> vec3f {
    let d = along_z(ray.direction, ray.direction);
    let p = along_z(corner - ray.origin, ray.direction);
    return vec3f(p.xy - d.xy / d.z * p.z, p.z / d.z);
}

// The watertight test of Woop, Benthin and Wald (2013): no ray slips between neighbours.
fn distance_to_triangle(face: u32, ray: Ray) -> f32 {
    let corners = corner_rows(face, 0u);
    let a = sheared(corners[0].xyz, ray);
    let b = sheared(corners[1].xyz, ray);
    let c = sheared(corners[2].xyz, ray);
    // Each edge's sign is found by comparing two products. Their difference could be fused into
    // one multiply-add, and would then round differently in the triangle on the edge's other side.
    let plus = vec3f(c.x * b.y, a.x * c.y, b.x * a.y);
    let minus = vec3f(c.y * b.x, a.y * c.x, b.y * a.x);
    let weights = plus - minus;
    let total = weights.x + weights.y + weights.z;
    let distance = dot(weights, vec3f(a.z, b.z, c.z)) / total;
    let inside = !(any(plus < minus) && any(plus > minus)) && any(plus != minus);
    return select(MISSED, distance, inside && total != 0.0 && distance > 0.0);
}

// Any opaque thing ends a shadow ray; there is no need to find the nearest.
fn is_settled(hit: Hit, instance: u32, flags: u32) -> bool {
    return queue.wanted != VISIBLE && hit.instance == instance && (flags & SEE_THROUGH) == 0u;
}

fn walk_mesh(instance: u32, ray: Ray, hit: ptr<function, Hit>) {
    let about = load_instance(instance);
    let inverse = reciprocal(ray.direction);
    var stack: array<i32, DEEPEST>;
    var size = 0;
    var link = about.root;
    while (*hit).cost < MOST_STEPS {
        var next = vec2i(NO_TREE);
        if link >= 0 {
            next = children(mesh_nodes, link, ray, inverse, (*hit).distance);
            (*hit).cost += 2u;
        } else {
            let first = u32(~link) >> 3u;
            for (var face = first; face < first + (u32(~link) & 7u); face++) {
                let distance = distance_to_triangle(face, ray);
                if distance < (*hit).distance {
                    *hit = Hit(distance, instance, face, (*hit).cost);
                }
                (*hit).cost += 1u;
            }
        }
        if next.y != NO_TREE {
            stack[size] = next.y;
            size++;
        }
        link = next.x;
        if link == NO_TREE {
            if size == 0 || is_settled(*hit, instance, about.flags) {
                return;
            }
            size--;
            link = stack[size];
        }
    }
    atomicStore(&counters.gave_up, 1u);
}

fn walk_instances(ray: Ray, hit: ptr<function, Hit>) {
    let inverse = reciprocal(ray.direction);
    var stack: array<i32, DEEPEST>;
    var size = 0;
    var link = job.top_root;
    while (*hit).cost < MOST_STEPS {
        var next = vec2i(NO_TREE);
        if link >= 0 {
            next = children(top_nodes, link, ray, inverse, (*hit).distance);
            (*hit).cost += 2u;
        } else if link != NO_TREE {
            let instance = u32(~link) >> 3u;
            if TREE_HAS_MESHES && is_mesh(instance) {
                if is_wanted(instance, ray) {
                    walk_mesh(instance, in_mesh_space(ray, instance), hit);
                }
            } else {
                try_exact_shape(instance, ray, hit);
            }
            if is_settled(*hit, instance, load_instance(instance).flags) {
                return;
            }
        }
        if next.y != NO_TREE {
            stack[size] = next.y;
            size++;
        }
        link = next.x;
        if link == NO_TREE {
            if size == 0 {
                return;
            }
            size--;
            link = stack[size];
        }
    }
    atomicStore(&counters.gave_up, 1u);
}
