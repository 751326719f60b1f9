// Refitting a BVH to primitives that have moved. It keeps its shape, and only its boxes change.

// #import trace/bvh_tables

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 0u {
        return;
    }
    // Going backwards through the nodes meets each after its children.
    for (var node = tree.node_count; node > 0u; node--) {
        for (var child = 0u; child < 4u; child++) {
            set_child_box(node - 1u, child, box_below(nodes[node - 1u].links[child]));
        }
    }
}

fn box_below(link: u32) -> Box {
    var box = EMPTY_BOX;
    if link < LEAF {
        for (var child = 0u; child < 4u; child++) {
            box = union_of(box, child_box(link - tree.first_node, child));
        }
    } else if link != NOTHING {
        let first = tree.leaf_size * (link - LEAF - tree.first_leaf);
        for (var n = 0u; n < tree.leaf_size; n++) {
            box = union_of(box, box_of(leaves[first + n]));
        }
    }
    return box;
}
