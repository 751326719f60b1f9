// The table of light sources, which sources.py packs, read as structs.
//
// It has a *block* for each space that can light this one, with that space's lamps, emitters and
// sky in its own coordinates. It also has the *routes* to those spaces. A route is a sequence of
// portals, one seen through another; route 0 is empty, and leads to this space itself.

@group(0) @binding(21) var sources: texture_2d<u32>;

const ROWS_PER_ROUTE = 4u;
const ROWS_PER_SOURCE_LAMP = 4u;
const FAR_LAMPS_ROW = ROWS_PER_ROUTE * ROUTE_COUNT;  // the index of the first one's route, and how many
const OWN_BLOCK = FAR_LAMPS_ROW + 1u;  // the first row of this space's block

fn source_row(row: u32) -> vec4f {
    return fetch(sources, row);
}

// An affine transform, by rows: use it as `vec4f(point, 1.0) * matrix`.
fn source_matrix(row: u32) -> mat3x4f {
    return mat3x4f(source_row(row), source_row(row + 1u), source_row(row + 2u));
}

struct Route {
    index: u32,
    there_from_here: mat3x4f,  // into the space at its end
    scale: f32,                // of that transform
    block: u32,                // the first row of that space's block; or of a far lamp
    portals: u32,              // the first row of its portals' matrices
    portal_count: u32,
    keys: u32,                 // the sum of their keys, by which a shadow ray checks that it met them
}

fn load_route(index: u32) -> Route {
    if ROUTE_COUNT == 1u {
        let identity = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
        return Route(0u, identity, 1.0, OWN_BLOCK, 0u, 0u, 0u);
    }
    let matrix = source_matrix(ROWS_PER_ROUTE * index);
    let words = fetch_bits(sources, ROWS_PER_ROUTE * index + 3u);
    return Route(index, matrix, length(matrix[0].xyz), words.x, words.y, words.z, words.w);
}

// Into the frame where one of a route's portals is the square from −1 to 1 in x and y, facing +z.
fn portal_from_here(route: Route, portal: u32) -> mat3x4f {
    return source_matrix(route.portals + 3u * portal);
}

struct LightTree {
    first_row: u32,
    levels: u32,
}

// The header of a block. Its lamps are first those that are listed, then a dark one, and then the
// leaves of the lamps' tree.
struct SourceBlock {
    listed_lamps: u32,  // how many
    lamps: u32,         // their first row
    lamp_tree: LightTree,
    emitter_tree: LightTree,
    has_sky: bool,
    sky: u32,           // its first row
}

fn load_source_block(row: u32) -> SourceBlock {
    let first = fetch_bits(sources, row);
    let second = fetch_bits(sources, row + 1u);
    let lamp_tree = LightTree(row + first.w, first.z);
    let emitter_tree = LightTree(row + second.y, second.x);
    return SourceBlock(first.x, row + first.y, lamp_tree, emitter_tree, second.w > 0u, row + second.w);
}

// The table has only the fields of a punctual light.
fn load_source_lamp(block: SourceBlock, index: u32) -> Lamp {
    let row = block.lamps + ROWS_PER_SOURCE_LAMP * index;
    let a = source_row(row);
    let b = source_row(row + 1u);
    let c = source_row(row + 2u);
    let d = source_row(row + 3u);
    return Lamp(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.xyz, d.w, vec3f(0.0), 0.0, vec3f(0.0));
}
