// Forward kinematics: one thread works out one joint's matrix, by climbing from it to the root of its
// skeleton. scene/skeleton.py has the same in NumPy, and rigs.py packs the tables.

@group(0) @binding(0) var<storage> track_values: array<vec4f>;
@group(0) @binding(1) var joints: texture_2d<u32>;  // its node; then its inverse bind matrix
@group(0) @binding(2) var nodes: texture_2d<u32>;   // its parent and first track; then its fixed matrix
@group(0) @binding(3) var<storage, read_write> joint_matrices: array<vec4f>;  // three rows of each

const ROWS_PER_ENTRY = 5u;
const NO_PARENT = 0xffffffffu;
const DEEPEST_SKELETON = 1024u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= THREADS {
        return;
    }
    var node = fetch_bits(joints, ROWS_PER_ENTRY * id.x).x;
    var matrix = fetch_affine(joints, ROWS_PER_ENTRY * id.x + 1u);
    for (var depth = 0u; depth < DEEPEST_SKELETON && node != NO_PARENT; depth++) {
        let links = fetch_bits(nodes, ROWS_PER_ENTRY * node);
        let moved = trs_matrix(track_values[links.y], track_values[links.y + 1u], track_values[links.y + 2u]);
        matrix = composed(fetch_affine(nodes, ROWS_PER_ENTRY * node + 1u), composed(moved, matrix));
        node = links.x;
    }
    let rows = transpose(matrix);
    joint_matrices[3u * id.x] = rows[0];
    joint_matrices[3u * id.x + 1u] = rows[1];
    joint_matrices[3u * id.x + 2u] = rows[2];
}

// Scale, rotate by a quaternion, and translate.
fn trs_matrix(translation: vec4f, quaternion: vec4f, scale: vec4f) -> mat4x3f {
    let q = quaternion * inverseSqrt(max(dot(quaternion, quaternion), 1e-37));
    return mat4x3f(
        rotated(vec3f(scale.x, 0.0, 0.0), q),
        rotated(vec3f(0.0, scale.y, 0.0), q),
        rotated(vec3f(0.0, 0.0, scale.z), q),
        translation.xyz,
    );
}

fn rotated(v: vec3f, q: vec4f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn composed(outer: mat4x3f, inner: mat4x3f) -> mat4x3f {
    return outer * mat4x4f(vec4f(inner[0], 0.0), vec4f(inner[1], 0.0), vec4f(inner[2], 0.0), vec4f(inner[3], 1.0));
}
