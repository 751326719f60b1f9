// Building a BVH from the top down. A range of the primitives is split in two, and its largest part
// again, until there are four; those are a node's children. One thread does it all, on the processor.
//
// A ray enters a box with a probability in proportion to its surface area. So a split is expected to
// cost each side's area times the leaves in it: the surface area heuristic (SAH).

// #import trace/bvh_tables

const MAX_DEPTH = 20u;  // see STACK_SIZE in traverse.wgsl
const BINS = 16u;

struct Range {
    start: u32,
    stop: u32,
    box: Box,
    centers: Box,  // round its primitives' centres
}

// A range that is yet to become a node or a leaf.
struct Task {
    range: Range,
    parent: u32,  // or NOTHING for the root
    child: u32,
    depth: u32,
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 0u {
        return;
    }
    var tasks: array<Task, 64>;  // a stack: three for each level, and one more
    tasks[0] = Task(range_of(0u, arrayLength(&primitives)), NOTHING, 0u, 0u);
    var waiting = 1u;
    while waiting > 0u {
        waiting--;
        let task = tasks[waiting];
        if count_of(task.range) <= tree.leaf_size {
            link_to(task, LEAF + tree.first_leaf + add_leaf(task.range));
            continue;
        }
        let node = tree.node_count;
        tree.node_count++;
        link_to(task, tree.first_node + node);

        // The first child goes on top of the stack, so that it lies next to its parent in memory.
        let children = split_in_four(task);
        nodes[node].links = vec4u(NOTHING);
        for (var n = 0u; n < 4u; n++) {
            let child = 3u - n;
            set_child_box(node, child, children[child].box);
            if count_of(children[child]) > 0u {
                tasks[waiting] = Task(children[child], node, child, task.depth + 1u);
                waiting++;
            }
        }
    }
}

fn link_to(task: Task, link: u32) {
    if task.parent == NOTHING {
        tree.root = link;
    } else {
        nodes[task.parent].links[task.child] = link;
    }
}

// The last primitive is repeated to fill it.
fn add_leaf(range: Range) -> u32 {
    for (var n = 0u; n < tree.leaf_size; n++) {
        leaves[tree.leaf_size * tree.leaf_count + n] = primitives[min(range.start + n, range.stop - 1u)].number;
    }
    tree.leaf_count++;
    return tree.leaf_count - 1u;
}

fn range_of(start: u32, stop: u32) -> Range {
    var range = Range(start, stop, EMPTY_BOX, EMPTY_BOX);
    for (var n = start; n < stop; n++) {
        range.box = union_of(range.box, box_of(n));
        range.centers = union_of(range.centers, Box(center_of(n), center_of(n)));
    }
    return range;
}

fn count_of(range: Range) -> u32 {
    return range.stop - range.start;
}

fn center_of(primitive: u32) -> vec3f {
    return 0.5 * (primitives[primitive].low + primitives[primitive].high);
}

// Those that are not needed are empty.
fn split_in_four(task: Task) -> array<Range, 4> {
    // Near the greatest depth, only halving by count is sure to finish in time.
    let may_use_sah = f32(count_of(task.range)) <= pow(4.0, f32(MAX_DEPTH - task.depth - 1u));
    let empty = range_of(0u, 0u);
    var parts = array<Range, 4>(task.range, empty, empty, empty);
    for (var count = 1u; count < 4u; count++) {
        // Find the largest part that is too long for a leaf.
        var largest = NOTHING;
        var most = -1.0;
        for (var n = 0u; n < count; n++) {
            let size = select(f32(count_of(parts[n])), surface_area(parts[n].box), may_use_sah);
            if count_of(parts[n]) > tree.leaf_size && size > most {
                largest = n;
                most = size;
            }
        }
        if largest == NOTHING {
            break;
        }
        let range = parts[largest];
        var middle = range.start;
        if may_use_sah && count_of(range) > 2u {
            middle = partition_at(cheapest_split(range), range);
        }
        if middle == range.start || middle == range.stop {
            middle = range.start + count_of(range) / 2u;
        }
        parts[largest] = range_of(range.start, middle);
        parts[count] = range_of(middle, range.stop);
    }
    return parts;
}

struct Bin {
    box: Box,
    count: u32,
}

fn merged(a: Bin, b: Bin) -> Bin {
    return Bin(union_of(a.box, b.box), a.count + b.count);
}

fn sah_cost(bin: Bin) -> f32 {
    return ceil(f32(bin.count) / f32(tree.leaf_size)) * surface_area(bin.box);
}

struct Split {
    axis: u32,
    plane: f32,
    cost: f32,
}

var<private> bins: array<array<Bin, BINS>, 3>;

// The binned SAH (Ingo Wald, 2007): primitives are put in a few bins along each axis by their
// centres, and only the borders between bins are tried.
fn cheapest_split(range: Range) -> Split {
    let count = min(BINS, count_of(range) + 1u);
    let width = (range.centers.high - range.centers.low) / f32(count);
    let bins_per_metre = 1.0 / max(width, vec3f(1e-30));
    let nothing = Bin(EMPTY_BOX, 0u);
    for (var bin = 0u; bin < count; bin++) {
        for (var axis = 0u; axis < 3u; axis++) {
            bins[axis][bin] = nothing;
        }
    }
    for (var n = range.start; n < range.stop; n++) {
        let chosen = min(vec3u((center_of(n) - range.centers.low) * bins_per_metre), vec3u(count - 1u));
        for (var axis = 0u; axis < 3u; axis++) {
            bins[axis][chosen[axis]] = merged(bins[axis][chosen[axis]], Bin(box_of(n), 1u));
        }
    }

    // Sweep from the left, noting the cost of what is before each border, and then from the right.
    var best = Split(0u, -3e38, 3e38);
    var costs_before: array<f32, BINS>;
    for (var axis = 0u; axis < 3u; axis++) {
        var before = nothing;
        for (var border = 1u; border < count; border++) {
            before = merged(before, bins[axis][border - 1u]);
            costs_before[border] = sah_cost(before);
        }
        var after = nothing;
        for (var border = count - 1u; border > 0u; border--) {
            after = merged(after, bins[axis][border]);
            let cost = costs_before[border] + sah_cost(after);
            if cost < best.cost && width[axis] > 1e-30 {
                best = Split(axis, range.centers.low[axis] + f32(border) * width[axis], cost);
            }
        }
    }
    return best;
}

// Move the primitives whose centres are below the plane to the front, and return where they end.
// Each is swapped, whichever side it is on: a branch that cannot be predicted would take longer.
fn partition_at(split: Split, range: Range) -> u32 {
    var middle = range.start;
    for (var n = range.start; n < range.stop; n++) {
        let is_below = center_of(n)[split.axis] < split.plane;
        let primitive = primitives[n];
        primitives[n] = primitives[middle];
        primitives[middle] = primitive;
        middle += u32(is_below);
    }
    return middle;
}
