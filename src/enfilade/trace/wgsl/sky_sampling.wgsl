// Importance sampling of the environment by hierarchical warping (after Clarberg et al., 2005).
//
// The sphere of directions is a grid of latitude and longitude. Each cell has a probability that
// follows its light. Above the grid is a pyramid of sums, like a mipmap. A sample walks down from the
// top, choosing one of four quarters at each level. light_trees.py builds the pyramid.

// #import trace/sources

const SKY_LEVELS = 8u;
const SKY_SIDE = 256.0;  // cells along each side of the grid

struct SkySample {
    direction: vec3f,
    pdf: f32,  // over solid angle
}

fn sample_sky(block: SourceBlock, u: vec2f) -> SkySample {
    // One number makes all the choices, so that a bright patch gets its due of a stratified set.
    var remainder = u.x;
    var probability = 1.0;
    var cell = vec2u(0u);
    for (var level = 0u; level < SKY_LEVELS; level++) {
        // Choose the upper or the lower half, and then the left or the right quarter of that.
        let quarters = sky_quarters(block, level, cell);
        let is_lower = remainder >= quarters.x + quarters.y;
        remainder -= select(0.0, quarters.x + quarters.y, is_lower);
        let pair = select(quarters.xy, quarters.zw, is_lower);
        let is_right = remainder >= pair.x;
        remainder -= select(0.0, pair.x, is_right);
        probability = select(pair.x, pair.y, is_right);
        cell = 2u * cell + vec2u(u32(is_right), u32(is_lower));
    }
    // Pick a point of the cell, and map the grid to the sphere, with its pole along y.
    let on_grid = (vec2f(cell) + vec2f(min(remainder / probability, 0.99999), u.y)) / SKY_SIDE;
    let sine = sin(PI * on_grid.y);
    let across = sine * on_circle(on_grid.x);
    return SkySample(vec3f(across.y, cos(PI * on_grid.y), -across.x), sky_cell_pdf(probability, sine));
}

fn sky_pdf(block: SourceBlock, direction: vec3f) -> f32 {
    let sine = length(direction.xz);
    let on_grid = vec2f(longitude_of(direction), atan2(sine, direction.y) / PI);
    let cell = vec2u(clamp(on_grid * SKY_SIDE, vec2f(0.0), vec2f(SKY_SIDE - 1.0)));
    let quarters = sky_quarters(block, SKY_LEVELS - 1u, cell / 2u);
    let pair = select(quarters.xy, quarters.zw, cell.y % 2u == 1u);
    return sky_cell_pdf(select(pair.x, pair.y, cell.x % 2u == 1u), sine);
}

// Cells narrow towards the poles, by the sine of the polar angle.
fn sky_cell_pdf(probability: f32, sine: f32) -> f32 {
    return probability * SKY_SIDE * SKY_SIDE / (TAU * PI * max(sine, 1e-6));
}

// The sky's first row is the integral of the brightness by which it is sampled.
fn sky_power(block: SourceBlock) -> f32 {
    return select(0.0, source_row(block.sky).x, block.has_sky);
}

// The probabilities of a cell's quarters: upper left, upper right, lower left and lower right.
fn sky_quarters(block: SourceBlock, level: u32, cell: vec2u) -> vec4f {
    let rows_above = 0x55555555u & ((1u << (2u * level)) - 1u);  // 1 + 4 + 16 + ...
    return source_row(block.sky + 1u + rows_above + (cell.y << level) + cell.x);
}
