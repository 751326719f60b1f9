// Picking a direction from which light may come: each sampler beside its pdf. `sources.py`
// describes the table. A *block* of it holds the sources of one space, in that space's coordinates.

@group(0) @binding(21) var sources: texture_2d<u32>;

fn source_row(row: u32) -> vec4f {
    return fetch(sources, row);
}

fn source_matrix(row: u32) -> mat3x4f {
    return mat3x4f(source_row(row), source_row(row + 1u), source_row(row + 2u));
}

// Choosing between two things uses up only a part of a random number. The rest is stretched to be
// a whole one again, so that numbers which were evenly spread stay so.
struct Pick {
    index: u32,
    chance: f32,
    spare: f32,
}

fn pick_branch(so_far: Pick, left: f32, is_right: bool) -> Pick {
    let chance = select(left, 1.0 - left, is_right);
    let spare = (so_far.spare - select(0.0, left, is_right)) / max(chance, 1e-30);
    return Pick(2u * so_far.index + u32(is_right), so_far.chance * chance, min(spare, 0.99999994));
}

// Many lights form a tree. Each node is a ball with a power, and is chosen by about how much of
// that would reach a point (after Conty Estevez and Kulla, 2018).
fn chance_of_left(tree: u32, node: u32, point: vec3f) -> f32 {
    let row = tree + 3u * node;
    let balls = mat2x4f(source_row(row), source_row(row + 1u));
    let gaps = mat2x3f(balls[0].xyz - point, balls[1].xyz - point);
    let distances2 = vec2f(dot(gaps[0], gaps[0]) + balls[0].w, dot(gaps[1], gaps[1]) + balls[1].w);
    let weights = source_row(row + 2u).xy * distances2.yx;
    return select(0.5, weights.x / (weights.x + weights.y), weights.x + weights.y > 0.0);
}

fn sample_tree(tree: u32, levels: u32, point: vec3f, u: f32) -> Pick {
    var pick = Pick(1u, 1.0, u);
    for (var level = 0u; level < levels; level++) {
        let left = chance_of_left(tree, pick.index, point);
        pick = pick_branch(pick, left, pick.spare >= left);
    }
    pick.index -= 1u << levels;
    return pick;
}

fn tree_chance(tree: u32, levels: u32, point: vec3f, leaf: u32) -> f32 {
    var pick = Pick(1u, 1.0, 0.0);
    for (var level = levels; level > 0u; level--) {
        let is_right = ((leaf >> (level - 1u)) & 1u) == 1u;
        pick = pick_branch(pick, chance_of_left(tree, pick.index, point), is_right);
    }
    return pick.chance;
}

// The sky is a grid of cells of equal area, above which is a pyramid of their sums.
const SKY_LEVELS = 8u;
const SKY_SIDE = 256.0;

struct Sampled {
    direction: vec3f,
    pdf: f32,  // for each unit of solid angle
}

fn sample_sky(sky: u32, random: vec2f) -> Sampled {
    // One number picks the cell, so that a bright patch gets just its share of a set of them.
    var rest = random.x;
    var chance = 1.0;
    var cell = vec2u(0u);
    for (var level = 0u; level < SKY_LEVELS; level++) {
        let quarters = source_row(sky + sky_row(level, cell));
        let is_lower = rest >= quarters.x + quarters.y;
        rest -= select(0.0, quarters.x + quarters.y, is_lower);
        let pair = select(quarters.xy, quarters.zw, is_lower);
        let is_right = rest >= pair.x;
        rest -= select(0.0, pair.x, is_right);
        chance = select(pair.x, pair.y, is_right);
        cell = vec2u(2u * cell.x + u32(is_right), 2u * cell.y + u32(is_lower));
    }
    let place = (vec2f(cell) + vec2f(min(rest / chance, 0.99999), random.y)) / SKY_SIDE;
    let around = sample_cap(place.yx, -1.0);
    let cells_each = SKY_SIDE * SKY_SIDE / (4.0 * PI);
    return Sampled(vec3f(around.y, around.z, -around.x), chance * cells_each);
}

fn sky_pdf(sky: u32, direction: vec3f) -> f32 {
    // The tiny addend is for the poles, since atan2(0, 0) is undefined.
    let place = vec2f(atan2(direction.x, 1e-20 - direction.z) / TAU + 0.5, 0.5 - 0.5 * direction.y);
    let cell = vec2u(clamp(place * SKY_SIDE, vec2f(0.0), vec2f(SKY_SIDE - 1.0)));
    let quarters = source_row(sky + sky_row(SKY_LEVELS - 1u, cell >> vec2u(1u)));
    let pair = select(quarters.xy, quarters.zw, (cell.y & 1u) == 1u);
    return select(pair.x, pair.y, (cell.x & 1u) == 1u) * SKY_SIDE * SKY_SIDE / (4.0 * PI);
}

fn sky_row(level: u32, cell: vec2u) -> u32 {
    return (0x55555555u & ((1u << (2u * level)) - 1u)) + (cell.y << level) + cell.x;
}
