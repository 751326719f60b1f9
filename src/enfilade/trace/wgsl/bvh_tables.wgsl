// A bounding volume hierarchy (BVH) while it is built or refitted. bvh.py describes its nodes.

const LEAF = 0x80000000u;
const NOTHING = 0xffffffffu;

// An axis-aligned bounding box (AABB).
struct Box {
    low: vec3f,
    high: vec3f,
}

// It is inside out, so no ray enters it, and its union with any box is that box.
const EMPTY_BOX = Box(vec3f(3e38), vec3f(-3e38));

fn union_of(a: Box, b: Box) -> Box {
    return Box(min(a.low, b.low), max(a.high, b.high));
}

// Half of it, which serves as well for comparing.
fn surface_area(box: Box) -> f32 {
    let size = box.high - box.low;
    return size.x * size.y + (size.x + size.y) * size.z;
}

struct Primitive {
    low: vec3f,
    number: u32,
    high: vec3f,
}

struct Node {
    sides: array<vec4f, 6>,
    links: vec4u,
}

struct Tree {
    leaf_size: u32,
    first_node: u32,  // the numbers from which links count, since many trees share one table
    first_leaf: u32,
    node_count: u32,
    leaf_count: u32,
    root: u32,
}

@group(0) @binding(0) var<storage, read_write> tree: Tree;
@group(0) @binding(1) var<storage, read_write> primitives: array<Primitive>;
@group(0) @binding(2) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(3) var<storage, read_write> leaves: array<u32>;  // `leaf_size` primitives' numbers for each

fn box_of(primitive: u32) -> Box {
    return Box(primitives[primitive].low, primitives[primitive].high);
}

fn set_child_box(node: u32, child: u32, box: Box) {
    for (var axis = 0u; axis < 3u; axis++) {
        nodes[node].sides[2u * axis][child] = box.low[axis];
        nodes[node].sides[2u * axis + 1u][child] = box.high[axis];
    }
}

fn child_box(node: u32, child: u32) -> Box {
    let sides = nodes[node].sides;
    return Box(
        vec3f(sides[0][child], sides[2][child], sides[4][child]),
        vec3f(sides[1][child], sides[3][child], sides[5][child]),
    );
}
