// Picking a direction from which light may come: each sampler beside its density. `sources.py`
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
    density: f32,  // for each unit of solid angle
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

fn sky_density(sky: u32, direction: vec3f) -> f32 {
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

// A glowing object. It is sampled in its mesh space, where a sphere is round and of radius 1.
struct Glow {
    row: u32,
    inward: mat3x4f,
    radiance: vec3f,
    size: f32,  // the area of its triangles, or else the radius of the ball round it
    instance: u32,
    triangles: u32,  // their first row
    count: u32,
    is_plain: bool,  // whether its radiance is the same all over
}

const ROWS_PER_GLOW = 8u;

fn load_glow(block: u32, leaf: u32) -> Glow {
    let row = block + fetch_bits(sources, block + 1u).z + ROWS_PER_GLOW * leaf;
    let light = source_row(row + 6u);
    let about = fetch_bits(sources, row + 7u);
    return Glow(row, source_matrix(row), light.rgb, light.w, about.x, block + about.y, about.z, about.w == 1u);
}

fn has_triangles(glow: Glow) -> bool {
    return HAS_GLOWING_MESHES && (!HAS_GLOWING_BALLS || glow.count > 0u);
}

struct Aimed {
    direction: vec3f,
    density: f32,
    distance: f32,
    face: u32,
}

fn sample_glow(glow: Glow, origin: vec3f, u: vec2f) -> Aimed {
    let viewer = vec4f(origin, 1.0) * glow.inward;
    var way: vec3f;  // from the viewer to the point, in mesh space
    var normal: vec3f;
    var face = 0u;
    if has_triangles(glow) {
        // Find by bisection the triangle whose share of [0, 1) holds the number.
        var low = 0u;
        for (var step = 1u << firstLeadingBit(max(glow.count, 2u) - 1u); ; step >>= 1u) {
            let next = min(low + step, max(glow.count, 1u) - 1u);
            low = select(low, next, source_row(glow.triangles + 3u * next).w <= u.x);
            if step == 1u {
                break;
            }
        }
        let corners = source_matrix(glow.triangles + 3u * low);
        let spare = saturate((u.x - corners[0].w) / corners[1].w);
        way = (corners * sample_triangle(vec2f(spare, u.y))).xyz - viewer;
        normal = unit(cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz));
        face = u32(corners[2].w);
    } else if HAS_GLOWING_BALLS {
        let drop = cone_drop(glow, viewer);
        let toward = frame_around(unit(vec3f(1e-9) - viewer)) * sample_cap(vec2f(u.x * drop, u.y), 0.0);
        let middle = -dot(viewer, toward);
        let closest = viewer + middle * toward;
        way = toward * max(middle - sqrt(saturate(1.0 - dot(closest, closest))), 1e-3);
        normal = unit(viewer + way);
    }
    let span = vec4f(way, 0.0) * source_matrix(glow.row + 3u);
    let direction = unit(span);
    // Stop short by as much as rounding may move the surface, which is more at a glancing angle.
    let far = length(span);
    let margin = min(2e-5 * (far + length(origin)) / max(abs(dot(unit(way), normal)), 1e-3), 2e-3 * far);
    return Aimed(direction, glow_density(glow, origin, direction, far, normal), far - margin, face);
}

// One minus the cosine of the cone that the ball fills: all directions, from inside it.
fn cone_drop(glow: Glow, viewer: vec3f) -> f32 {
    let sine2 = glow.size * glow.size / dot(viewer, viewer);
    return select(2.0, sine2 / (1.0 + sqrt(saturate(1.0 - sine2))), sine2 < 1.0);
}

// `normal` is that of the triangle's front, in mesh space. From behind, the density is 0.
fn glow_density(glow: Glow, origin: vec3f, direction: vec3f, distance: f32, normal: vec3f) -> f32 {
    let way = vec4f(direction, 0.0) * glow.inward;
    let speed = length(way);
    let facing = -dot(way, normal) / speed;
    let by_area = select(0.0, distance * speed * distance * speed / (glow.size * facing), facing > 1e-7);
    let drop = cone_drop(glow, vec4f(origin, 1.0) * glow.inward);
    let by_cone = select(1.0 / (TAU * drop), 0.0, drop == 2.0 && glow.size == 1.0);
    // A matrix that stretches space crowds directions together by this factor.
    let axes = mat3x3f(glow.inward[0].xyz, glow.inward[1].xyz, glow.inward[2].xyz) * (1.0 / speed);
    return select(by_cone, by_area, has_triangles(glow)) * abs(determinant(axes));
}
