// Traversal of a bounding volume hierarchy (BVH) whose nodes have four children, as bvh.py builds
// it. A ray tests a node's four boxes at once, goes on into the nearest, and pushes the others on a
// stack. `next_leaf` gives the leaves one by one, so the same code serves the TLAS and every BLAS.

// #import geometry/slab_test

const ROWS_PER_NODE = 7u;
const LINK_ROW = 6u;       // after the low and the high sides along each axis
const LEAF = 0x80000000u;  // is added to a leaf's number to make a link to it
const STACK_SIZE = 64;     // three for each level of the deepest tree, and room to write four
const BOX_SLACK = 1.0000004;  // keeps rounding from making a ray miss a box (Thiago Ize, 2013)

struct StackEntry {
    link: u32,
    t_enter: f32,
}

struct Traversal {
    link: u32,  // where to go next, or NOTHING to pop that from the stack
    stack_size: u32,
}

// Go down to the next leaf, nearest child first. Returns its number, or NOTHING at the end.
fn next_leaf(
    nodes: texture_2d<u32>,
    slabs: Slabs,
    traversal: ptr<function, Traversal>,
    stack: ptr<function, array<StackEntry, STACK_SIZE>>,
    hit: ptr<function, Hit>,
) -> u32 {
    var link = (*traversal).link;
    (*traversal).link = NOTHING;
    while (*hit).cost < MAX_STEPS {
        if link < LEAF {
            let boxes = intersect_node(nodes, link, slabs, cull_distance(*hit));
            let children = fetch_bits(nodes, ROWS_PER_NODE * link + LINK_ROW);
            link = nearest_child(children, boxes, traversal, stack);
            (*hit).cost += 4u;
        } else if link != NOTHING {
            return link - LEAF;
        } else if (*traversal).stack_size > 0u {
            // Pop a box, unless something nearer has been hit since it was pushed.
            (*traversal).stack_size--;
            let next = (*stack)[(*traversal).stack_size];
            link = select(NOTHING, next.link, next.t_enter <= cull_distance(*hit));
        } else {
            return NOTHING;
        }
    }
    atomicStore(&counters.gave_up, 1u);
    return NOTHING;
}

// No box beyond this can hold anything nearer than the hit, even with a depth bias.
fn cull_distance(hit: Hit) -> f32 {
    return hit.distance * (BOX_SLACK + select(0.0, MAX_DEPTH_BIAS, queue.wanted == VISIBLE));
}

// Any opaque thing ends a shadow ray; there is no need to find the nearest.
fn is_occluded(hit: Hit, instance: u32) -> bool {
    let is_opaque = (load_instance(instance).flags & SEE_THROUGH) == 0u;
    return queue.wanted != VISIBLE && hit.instance == instance && is_opaque;
}

// A ray, made ready for slab tests.
struct Slabs {
    origin: vec3f,
    inverse: vec3f,    // of the direction
    near_rows: vec3u,  // the rows of a node that hold the sides by which the ray enters
}

fn slabs_for(ray: Ray) -> Slabs {
    let inverse = inverse_direction(ray.direction);
    return Slabs(ray.origin, inverse, vec3u(0u, 2u, 4u) + vec3u(inverse < vec3f(0.0)));
}

struct BoxHits {
    t_enter: vec4f,
    are_hit: vec4<bool>,
}

fn intersect_node(nodes: texture_2d<u32>, node: u32, slabs: Slabs, t_max: f32) -> BoxHits {
    let near = distances_to_sides(nodes, ROWS_PER_NODE * node, slabs.near_rows, slabs);
    let far = distances_to_sides(nodes, ROWS_PER_NODE * node, slabs.near_rows ^ vec3u(1u), slabs);
    let t_enter = max(max(near[0], near[1]), max(near[2], vec4f(0.0)));
    let t_exit = min(min(far[0], far[1]), min(far[2], vec4f(t_max)));
    return BoxHits(t_enter, t_enter <= t_exit * BOX_SLACK);
}

fn distances_to_sides(nodes: texture_2d<u32>, first: u32, rows: vec3u, slabs: Slabs) -> mat3x4f {
    return mat3x4f(
        (fetch(nodes, first + rows.x) - slabs.origin.x) * slabs.inverse.x,
        (fetch(nodes, first + rows.y) - slabs.origin.y) * slabs.inverse.y,
        (fetch(nodes, first + rows.z) - slabs.origin.z) * slabs.inverse.z,
    );
}

// The other children that the ray enters are pushed, with the nearest of them on top.
fn nearest_child(
    links: vec4u,
    boxes: BoxHits,
    traversal: ptr<function, Traversal>,
    stack: ptr<function, array<StackEntry, STACK_SIZE>>,
) -> u32 {
    let count = dot(vec4u(boxes.are_hit), vec4u(1u));
    if count == 0u {
        return NOTHING;
    }
    if count == 1u {
        return dot(select(vec4u(0u), links, boxes.are_hit), vec4u(1u));
    }
    // Sort by counting how many are farther. Positive floats are in the order of their bits; the
    // last two are replaced to break ties. Those that were missed count as the nearest of all.
    let bits = (bitcast<vec4u>(boxes.t_enter) & vec4u(0x7ffffffcu)) + 4u;
    let keys = select(vec4u(0u), bits, boxes.are_hit) + vec4u(0u, 1u, 2u, 3u);
    let ranks = vec4u(keys.yzwx > keys) + vec4u(keys.zwxy > keys) + vec4u(keys.wxyz > keys);
    for (var child = 0u; child < 4u; child++) {
        (*stack)[(*traversal).stack_size + ranks[child]] = StackEntry(links[child], boxes.t_enter[child]);
    }
    (*traversal).stack_size += count - 1u;
    return (*stack)[(*traversal).stack_size].link;
}
