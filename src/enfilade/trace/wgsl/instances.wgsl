// The scene's instances and triangles; see layout.py. They are numbered planes first, then
// spheres, fields and meshes. Each test below is plainly false in a scene that has none of its kind.

@group(0) @binding(13) var instances: texture_2d<u32>;
@group(0) @binding(14) var vertices: texture_2d<u32>;
@group(0) @binding(15) var faces: texture_2d<u32>;

const ROWS_PER_INSTANCE = 11u;
const HAS_SPHERES = FIRST_FIELD > FIRST_SPHERE;

struct Instance {
    flags: u32,
    root: u32,
    family: u32,
    material_row: u32,
}

fn instance_row(instance: u32, row: u32) -> vec4f {
    return fetch(instances, ROWS_PER_INSTANCE * instance + row);
}

fn load_instance(instance: u32) -> Instance {
    let words = fetch_bits(instances, ROWS_PER_INSTANCE * instance);
    return Instance(words.x, words.y, words.z, words.w);
}

// From mesh space to the object's own; and its pull.
fn local_scale(instance: u32) -> vec4f {
    return instance_row(instance, 1u);
}

// And, if it glows, its leaf in the tree of lights.
fn local_offset(instance: u32) -> vec4f {
    return instance_row(instance, 2u);
}

// An emitter's leaf in the light tree, or NOTHING.
fn emitter_leaf(instance: u32) -> u32 {
    return u32(instance_row(instance, 2u).w) - 1u;
}

fn instance_matrix(instance: u32, row: u32) -> mat4x3f {
    return mat4x3f(
        instance_row(instance, row).xyz,
        instance_row(instance, row + 1u).xyz,
        instance_row(instance, row + 2u).xyz,
        instance_row(instance, row + 3u).xyz,
    );
}

fn mesh_from_render(instance: u32) -> mat4x3f {
    return instance_matrix(instance, 3u);
}

fn render_from_mesh(instance: u32) -> mat4x3f {
    return instance_matrix(instance, 7u);
}

// A flat thing counts as a hair nearer than it is (see `RenderItem.pull`): rays reach it that much faster.
fn depth_bias_factor(instance: u32) -> f32 {
    let is_pulled = is_mesh(instance) && queue.wanted == VISIBLE;
    return 1.0 + select(0.0, local_scale(instance).w, is_pulled);
}

fn is_plane(instance: u32) -> bool {
    return FIRST_SPHERE > 0u && instance < FIRST_SPHERE;
}

fn is_field(instance: u32) -> bool {
    return FIRST_MESH > FIRST_FIELD && instance >= FIRST_FIELD && instance < FIRST_MESH;
}

fn is_mesh(instance: u32) -> bool {
    return INSTANCE_COUNT > FIRST_MESH && instance >= FIRST_MESH;
}

// One of the rows of a face's three vertices: (position, u), (normal, v) or colour.
fn corner_rows(face: u32, row: u32) -> mat3x4f {
    let first = fetch_bits(faces, face).xyz * ROWS_PER_VERTEX + row;
    return mat3x4f(fetch(vertices, first.x), fetch(vertices, first.y), fetch(vertices, first.z));
}

// Where a ray in mesh space meets a field, before `t_max`. The march is in the object's own space.
fn distance_to_field(instance: u32, ray: Ray, t_max: f32) -> f32 {
    let scale = local_scale(instance).xyz;
    let inside = span_in_box(ray.origin, ray.direction);
    let probe = Probe(
        ray.origin * scale + local_offset(instance).xyz,
        ray.direction * scale,
        vec2f(max(inside.x, 0.0), min(inside.y, t_max)),
        vec2f(ray.width, widening()),
    );
    return march(load_field(load_instance(instance).root), probe);
}
