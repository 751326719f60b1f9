// The scene's instances and the vertex buffer of its meshes, as the tracers read them. An instance
// is one placed shape; instances.py packs the table, and shading/geometry.py the vertices.

// #import trace/touching

@group(0) @binding(13) var instances: texture_2d<u32>;
@group(0) @binding(14) var vertices: texture_2d<u32>;
@group(0) @binding(15) var faces: texture_2d<u32>;

// The rows of an instance, after the first.
const SCALE_ROW = 1u;
const OFFSET_ROW = 2u;
const PARAMETER_ROW = 3u;
const MESH_FROM_RENDER_ROW = 4u;
const RENDER_FROM_MESH_ROW = 8u;
const TINT_ROW = 12u;
const ROWS_PER_INSTANCE = 13u;

// Its flags, besides those in rays.wgsl. A single-sided instance has one of the first two.
const CULLS_ITS_BACKS = 256u;
const BACKS_TO_PASS = 512u;
const INVERTED_HULL = 1024u;
const CASTER = 2048u;  // of caustics; see caustics.py
const LENS = 4096u;
const BAKED = 8192u;  // an emitter whose own light is part of the baked light

struct Instance {
    flags: u32,   // with its number among the media in the upper half
    root: u32,    // of its BLAS; or for a field, its first row
    family: u32,  // of its material
    material_row: u32,
}

fn load_instance(instance: u32) -> Instance {
    let words = fetch_bits(instances, ROWS_PER_INSTANCE * instance);
    return Instance(words.x, words.y, words.z, words.w);
}

fn is_baked(instance: u32) -> bool {
    return instance != NOTHING && (load_instance(instance).flags & BAKED) != 0u;
}

fn instance_row(instance: u32, row: u32) -> vec4f {
    return fetch(instances, ROWS_PER_INSTANCE * instance + row);
}

// What its kind's `parameters` gave.
fn shape_parameters(instance: u32) -> vec3f {
    return instance_row(instance, PARAMETER_ROW).xyz;
}

struct ScaleAndOffset {
    scale: vec3f,
    offset: vec3f,
}

// From mesh space to the object's own, in which materials and fields are written.
fn local_from_mesh(instance: u32) -> ScaleAndOffset {
    return ScaleAndOffset(instance_row(instance, SCALE_ROW).xyz, instance_row(instance, OFFSET_ROW).xyz);
}

fn mesh_from_render(instance: u32) -> mat4x3f {
    return fetch_affine(instances, ROWS_PER_INSTANCE * instance + MESH_FROM_RENDER_ROW);
}

fn render_from_mesh(instance: u32) -> mat4x3f {
    return fetch_affine(instances, ROWS_PER_INSTANCE * instance + RENDER_FROM_MESH_ROW);
}

// An emitter's leaf in the light tree, or NOTHING.
fn emitter_leaf(instance: u32) -> u32 {
    return u32(instance_row(instance, OFFSET_ROW).w) - 1u;
}

// A flat thing counts as a hair nearer than it is, so that a rug shows on a floor.
fn depth_bias(instance: u32) -> f32 {
    return select(0.0, instance_row(instance, SCALE_ROW).w, MAX_DEPTH_BIAS > 0.0);
}

// So all but shadow rays travel towards it this much faster.
fn depth_bias_factor(instance: u32) -> f32 {
    return 1.0 + select(0.0, depth_bias(instance), queue.wanted == VISIBLE);
}

// The rows of a vertex: (position, u), (normal, v), and those that `layout_code` names.
const POSITION_ROW = 0u;
const NORMAL_ROW = 1u;

// One of those rows, for each of a face's three corners.
fn corner_rows(face: u32, row: u32) -> mat3x4f {
    let rows = fetch_bits(faces, face).xyz * ROWS_PER_VERTEX + row;
    return mat3x4f(fetch(vertices, rows.x), fetch(vertices, rows.y), fetch(vertices, rows.z));
}
