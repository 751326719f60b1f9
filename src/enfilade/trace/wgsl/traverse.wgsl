// Walking a tree of boxes, four at a time. Its nodes are described in bvh.py.

@group(0) @binding(16) var top_nodes: texture_2d<u32>;
@group(0) @binding(17) var mesh_nodes: texture_2d<u32>;

const ROWS_PER_NODE = 7u;
const LEAF = 0x80000000u;
const STACK_SIZE = 64;  // three for each level of the deepest tree, and room to write four
const MISSED = 3e38;

// A box is three slabs, and a ray is inside it while it is inside all of them (Kay and Kajiya, 1986).
struct Slabs {
    origin: vec3f,
    inverse: vec3f,  // of the direction
    nearer: vec3u,   // the rows of a node that hold the sides by which the ray enters
}

fn slabs_for(ray: Ray) -> Slabs {
    let inverse = 1.0 / select(vec3f(1e-25), ray.direction, abs(ray.direction) > vec3f(1e-25));
    return Slabs(ray.origin, inverse, vec3u(0u, 2u, 4u) + vec3u(inverse < vec3f(0.0)));
}

struct Entries {
    distances: vec4f,  // along the ray, to where each of a node's four boxes begins
    are_met: vec4<bool>,
}

fn enter(nodes: texture_2d<u32>, row: u32, slabs: Slabs, t_max: f32) -> Entries {
    let near = sides(nodes, row, slabs.nearer, slabs);
    let far = sides(nodes, row, slabs.nearer ^ vec3u(1u), slabs);
    let entry = max(max(near[0], near[1]), max(near[2], vec4f(0.0)));
    let exit = min(min(far[0], far[1]), min(far[2], vec4f(t_max)));
    // The slack keeps rounding from making a ray miss a box (Thiago Ize, 2013).
    return Entries(entry, entry <= exit * 1.0000004);
}

fn sides(nodes: texture_2d<u32>, row: u32, which: vec3u, slabs: Slabs) -> mat3x4f {
    return mat3x4f(
        (fetch(nodes, row + which.x) - slabs.origin.x) * slabs.inverse.x,
        (fetch(nodes, row + which.y) - slabs.origin.y) * slabs.inverse.y,
        (fetch(nodes, row + which.z) - slabs.origin.z) * slabs.inverse.z,
    );
}

// No box beyond this can hold anything nearer than the hit; but see `depth_bias_factor`.
fn horizon(hit: Hit) -> f32 {
    return hit.distance * (1.0000004 + select(0.0, MOST_PULL, queue.wanted == VISIBLE));
}

struct Waiting {
    link: u32,
    entry: f32,
}

struct Walk {
    link: u32,  // where to go next, or NOTHING to take that from the stack
    waiting: u32,
}

// Go down to the next leaf, nearest child first. Returns its number, or NOTHING at the end.
fn next_leaf(
    nodes: texture_2d<u32>,
    slabs: Slabs,
    walk: ptr<function, Walk>,
    stack: ptr<function, array<Waiting, STACK_SIZE>>,
    hit: ptr<function, Hit>,
) -> u32 {
    var link = (*walk).link;
    (*walk).link = NOTHING;
    while (*hit).cost < MOST_STEPS {
        if link < LEAF {
            let row = ROWS_PER_NODE * link;
            let entries = enter(nodes, row, slabs, horizon(*hit));
            link = nearest_child(fetch_bits(nodes, row + 6u), entries, walk, stack);
            (*hit).cost += 4u;
        } else if link != NOTHING {
            return link - LEAF;
        } else if (*walk).waiting > 0u {
            (*walk).waiting--;
            let next = (*stack)[(*walk).waiting];
            link = select(NOTHING, next.link, next.entry <= horizon(*hit));
        } else {
            return NOTHING;
        }
    }
    atomicStore(&counters.gave_up, 1u);
    return NOTHING;
}

// The others that the ray enters are left on the stack, with the nearest of them on top.
fn nearest_child(
    links: vec4u,
    entries: Entries,
    walk: ptr<function, Walk>,
    stack: ptr<function, array<Waiting, STACK_SIZE>>,
) -> u32 {
    let is_met = entries.are_met;
    let count = dot(vec4u(is_met), vec4u(1u));
    if count == 0u {
        return NOTHING;
    }
    if count == 1u {
        return dot(select(vec4u(0u), links, is_met), vec4u(1u));
    }
    // Sort by counting how many are farther. Positive floats are in the order of their bits; the
    // last two are replaced to break ties. Those that were missed count as the nearest of all.
    let keys = select(vec4u(0u), (bitcast<vec4u>(entries.distances) & vec4u(0x7ffffffcu)) + 4u, is_met)
        + vec4u(0u, 1u, 2u, 3u);
    let ranks = vec4u(keys.yzwx > keys) + vec4u(keys.zwxy > keys) + vec4u(keys.wxyz > keys);
    for (var child = 0u; child < 4u; child++) {
        (*stack)[(*walk).waiting + ranks[child]] = Waiting(links[child], entries.distances[child]);
    }
    (*walk).waiting += count - 1u;
    return (*stack)[(*walk).waiting].link;
}
