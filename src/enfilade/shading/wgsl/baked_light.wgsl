// Baked light: an irradiance volume, which bake/ has filled in. From a surface and a normal comes what white
// paper would show there, apart from the direct light of lamps.
//
// Each node of a grid knows the irradiance near it as a linear function of the normal: spherical harmonics
// of the first degree. Interpolating those would carry light through walls. So a node also has up to three
// planes, which cut the space round it into *regions*, and it keeps harmonics for each of those.

// As in extract/baked_light.py.
const GRID_SHELL = 3.0;
const LIFT = 0.025;

struct Grid {
    center: vec3f,
    cell: f32,
    half_core: vec3f,
}

@group(0) @binding(33) var baked_rows: texture_2d<u32>;  // see bake/packing.py
@group(0) @binding(35) var<uniform> baked_grid: Grid;

// A point on a wall, or in a corner, is on a plane. This says which side it belongs to, in grid space.
struct Side {
    step: vec3f,  // to take first
    view: vec3f,
    doubt: mat2x3f,  // a plane that is within these steps of the point has it on the viewer's side
}

// Trilinear interpolation among the eight nodes round the point.
fn baked_irradiance(s: Surface, normal: vec3f) -> vec3f {
    let place = to_grid(s.position);
    let towards_viewer = min(length(s.dx.position) / baked_grid.cell, 0.25) * s.view;
    let side = Side(LIFT * s.geometric + towards_viewer, s.view, mat2x3f());
    var harmonics = mat4x4f();
    for (var i = 0u; i < 8u; i++) {
        harmonics += node_harmonics(place, side, (vec3u(i) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
    }
    let sum = vec4f(1.0, normal) * harmonics;
    return max(sum.rgb / max(sum.a, 1e-9), vec3f(0.0));
}

// Beyond the grid's core, all of space is squeezed into a few cells.
fn to_grid(point: vec3f) -> vec3f {
    let cells = (point - baked_grid.center) / baked_grid.cell;
    let core = clamp(cells, -baked_grid.half_core, baked_grid.half_core);
    let beyond = cells - core;
    let squeezed = min(abs(beyond) / (1.0 + abs(beyond) / GRID_SHELL), vec3f(GRID_SHELL - 0.001));
    return core + sign(beyond) * squeezed + baked_grid.half_core + GRID_SHELL;
}

// Of the eight nodes round a place, the one whose coordinates have this `parity`, times its weight.
// The columns are the harmonics of red, green and blue, and last that weight.
fn node_harmonics(place: vec3f, side: Side, parity: vec3u) -> mat4x4f {
    let first = vec3u(place);
    let at = first + ((first ^ parity) & vec3u(1u));
    let shape = vec3u(2.0 * (baked_grid.half_core + GRID_SHELL) + 1.5);
    let node = fetch_bits(baked_rows, at.x + shape.x * (at.y + shape.y * at.z));
    let offset = place - vec3f(at);
    let nearness = 1.0 - abs(offset);

    // Add up the layers of the region that the place is in.
    let row = node.w + BAKED_LAYERS * region_of(node.xyz, offset + side.step, side);
    let weight = nearness.x * nearness.y * nearness.z;
    var harmonics = layer_harmonics(row, weight * vec4f(layer_weight(0u), 1.0));
    if BAKED_LAYERS > 1u {
        harmonics += layer_harmonics(row + 1u, weight * vec4f(layer_weight(1u), 0.0));
    }
    if BAKED_LAYERS > 2u {
        harmonics += layer_harmonics(row + 2u, weight * vec4f(layer_weight(2u), 0.0));
    }
    return harmonics;
}

// A bit for each plane that the point is in front of. A plane has 7 bits for each part of its normal, and 11
// for its distance from the node.
fn region_of(planes: vec3u, offset: vec3f, side: Side) -> u32 {
    let x = vec3f(vec3i(planes & vec3u(127u)) - 63);
    let y = vec3f(vec3i((planes >> vec3u(7u)) & vec3u(127u)) - 63);
    let z = vec3f(vec3i((planes >> vec3u(14u)) & vec3u(127u)) - 63);
    let distance = vec3f(vec3i(planes >> vec3u(21u)) - 1023) / 8.0;
    let normals = mat3x3f(x, y, z);  // one in each row
    let doubt = (abs(normals * side.doubt[0]) + abs(normals * side.doubt[1])) * sign(normals * side.view);
    let bits = select(vec3u(0u), vec3u(1u, 2u, 4u), normals * offset + doubt > distance);
    return bits.x | bits.y | bits.z;
}

// A word for each channel, with a byte for each coefficient; and then their scale. A region that no point was
// found in has a scale of 0, and gets no weight.
fn layer_harmonics(row: u32, weights: vec4f) -> mat4x4f {
    let words = fetch_bits(baked_rows, row);
    let scale = bitcast<f32>(words.w);
    return mat4x4f(
        weights.r * scale * signed_bytes(words.r),
        weights.g * scale * signed_bytes(words.g),
        weights.b * scale * signed_bytes(words.b),
        vec4f(select(0.0, weights.a, scale > 0.0), 0.0, 0.0, 0.0),
    );
}

fn signed_bytes(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) - 128);
}
