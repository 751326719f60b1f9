// The scene's instances and triangles; see layout.py. Planes are numbered first, then spheres.

@group(0) @binding(13) var instances: texture_2d<u32>;
@group(0) @binding(14) var vertices: texture_2d<u32>;
@group(0) @binding(15) var faces: texture_2d<u32>;

const ROWS_PER_INSTANCE = 9u;
const VISIBLE = 1u;
const CASTS_SHADOWS = 2u;
const SEE_THROUGH = 4u;

struct Instance {
    flags: u32,
    root: i32,
    family: u32,
    material_row: u32,
}

fn instance_row(instance: u32, row: u32) -> vec4f {
    return fetch(instances, ROWS_PER_INSTANCE * instance + row);
}

fn load_instance(instance: u32) -> Instance {
    let words = fetch_bits(instances, ROWS_PER_INSTANCE * instance + 3u);
    return Instance(words.x, bitcast<i32>(words.y), words.z, words.w);
}

fn instance_matrix(instance: u32, row: u32) -> mat4x3f {
    return transpose(mat3x4f(
        instance_row(instance, row),
        instance_row(instance, row + 1u),
        instance_row(instance, row + 2u),
    ));
}

fn mesh_from_render(instance: u32) -> mat4x3f {
    return instance_matrix(instance, 0u);
}

fn render_from_mesh(instance: u32) -> mat4x3f {
    return instance_matrix(instance, 4u);
}

fn is_plane(instance: u32) -> bool {
    return HAS_PLANES && instance < FIRST_SPHERE;
}

fn is_mesh(instance: u32) -> bool {
    return HAS_MESHES && instance >= FIRST_MESH;
}

// One of the rows of a face's three vertices: (position, u), (normal, v) or colour.
fn corner_rows(face: u32, row: u32) -> mat3x4f {
    let first = fetch_bits(faces, face).xyz * ROWS_PER_VERTEX + row;
    return mat3x4f(fetch(vertices, first.x), fetch(vertices, first.y), fetch(vertices, first.z));
}
