// Baked light: an irradiance volume, which bake/ has filled in. From a point and a normal comes what white
// paper would show there, apart from the light of the lamps.
//
// Each node of a grid knows the irradiance near it as a linear function of the normal: spherical harmonics
// of the first degree. Interpolating those would carry light through walls. So a node also has up to three
// planes, which cut the space round it into *regions*, and it keeps a function for each of those.

@group(0) @binding(33) var baked_rows: texture_2d<u32>;

// As in extract/baked_light.py.
const GRID_SHELL = 3.0;
const LIFT = 0.025;

struct Grid {
    center: vec3f,
    cell: f32,
    half_core: vec3f,
}

fn load_grid() -> Grid {
    let first = fetch(baked_rows, 0u);
    return Grid(first.xyz, first.w, fetch(baked_rows, 1u).xyz);
}

fn baked_irradiance(s: Surface, normal: vec3f) -> vec3f {
    let grid = load_grid();
    let shape = 2.0 * (grid.half_core + GRID_SHELL) + 1.0;
    let strides = vec3f(1.0, shape.x, shape.x * shape.y);
    let place = to_grid(grid, s.position);
    let first = min(floor(place), shape - 2.0);
    let fraction = place - first;

    // To find which side of a wall the point is on, step off its own surface. Step towards the viewer too,
    // since a multisampled fragment is shaded at its pixel's centre, which may be beyond a corner.
    let pixel_width = min(length(s.dx.position), length(s.dy.position));
    let lifted = fraction + LIFT * s.geometric + min(2.0 * pixel_width / grid.cell, 1.0) * s.view;

    // Interpolate trilinearly, among the regions that have any light recorded.
    var sum = vec4f(0.0);
    for (var i = 0u; ; i++) {  // with its test at the top, a software driver would go round again
        let corner = vec3f((vec3u(i) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let node = fetch_bits(baked_rows, 2u + u32(dot(first + corner, strides)));
        let weights = 1.0 - abs(fraction - corner);
        let row = node.w + BAKED_LAYERS * region_of(node.xyz, lifted - corner);
        sum += weights.x * weights.y * weights.z * region_irradiance(row, normal);
        if i == 7u {
            break;
        }
    }
    return max(sum.rgb / max(sum.a, 1e-9), vec3f(0.0));
}

// Beyond the grid's core, all of space is squeezed into a few cells.
fn to_grid(grid: Grid, point: vec3f) -> vec3f {
    let cells = (point - grid.center) / grid.cell;
    let core = clamp(cells, -grid.half_core, grid.half_core);
    let beyond = cells - core;
    return max(core + beyond / (1.0 + abs(beyond) / GRID_SHELL) + grid.half_core + GRID_SHELL, vec3f(0.0));
}

// A bit for each plane that the point is in front of. A plane has 7 bits for each part of its normal, and 11
// for its distance from the node; see bake/packing.py.
fn region_of(planes: vec3u, offset: vec3f) -> u32 {
    let x = vec3f(planes & vec3u(127u)) - 63.0;
    let y = vec3f((planes >> vec3u(7u)) & vec3u(127u)) - 63.0;
    let z = vec3f((planes >> vec3u(14u)) & vec3u(127u)) - 63.0;
    let distance = (vec3f(planes >> vec3u(21u)) - 1023.0) / 8.0;
    let is_in_front = x * offset.x + y * offset.y + z * offset.z > distance;
    return u32(dot(vec3f(is_in_front), vec3f(1.0, 2.0, 4.0)));
}

// The sum of a region's layers. Alpha is 0 if nothing is known of that region.
fn region_irradiance(row: u32, normal: vec3f) -> vec4f {
    var light = layer_irradiance(row, normal) * vec4f(layer_weight(0u), 1.0);
    if BAKED_LAYERS > 1u {
        light += layer_irradiance(row + 1u, normal) * vec4f(layer_weight(1u), 0.0);
    }
    if BAKED_LAYERS > 2u {
        light += layer_irradiance(row + 2u, normal) * vec4f(layer_weight(2u), 0.0);
    }
    return light;
}

// Each word is a coefficient, with 10 bits for each channel and 2 of an exponent that all four share.
fn layer_irradiance(row: u32, normal: vec3f) -> vec4f {
    let words = fetch_bits(baked_rows, row);
    let basis = vec4f(1.0, normal);
    let red = dot(vec4f(words & vec4u(1023u)), basis);
    let green = dot(vec4f((words >> vec4u(10u)) & vec4u(1023u)), basis);
    let blue = dot(vec4f((words >> vec4u(20u)) & vec4u(1023u)), basis);
    let parts = (words >> vec4u(30u)) << vec4u(23u, 25u, 27u, 29u);
    let scale = bitcast<f32>(parts.x | parts.y | parts.z | parts.w);
    return vec4f(scale * (vec3f(red, green, blue) - dot(vec4f(511.0), basis)), f32(scale > 0.0));
}
