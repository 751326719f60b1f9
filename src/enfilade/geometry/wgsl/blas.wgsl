// The tables of all the bottom-level BVHs (BLASes). A leaf has up to four faces side by side: see
// trace/acceleration.py.

// #import trace/traverse

@group(0) @binding(17) var blas_nodes: texture_2d<u32>;
@group(0) @binding(24) var blas_leaves: texture_2d<u32>;

const ROWS_PER_LEAF = 10u;
const FACE_ROW = 9u;  // after the x, y and z of three corners

// The nearest of a hit and a leaf's faces, which are at these distances.
fn nearest_in_leaf(nearest_so_far: Hit, instance: u32, leaf: u32, distances: vec4f) -> Hit {
    let pairs = min(distances, distances.zwxy);
    let nearest = min(pairs.x, pairs.y);
    var hit = nearest_so_far;
    hit.cost += 4u;
    if nearest < hit.distance {
        let faces = fetch_bits(blas_leaves, ROWS_PER_LEAF * leaf + FACE_ROW);
        let found = select(vec4u(0u), faces, distances == vec4f(nearest));
        hit = Hit(nearest, instance, max(max(found.x, found.y), max(found.z, found.w)), hit.cost);
    }
    return hit;
}
