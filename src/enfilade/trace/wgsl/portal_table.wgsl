// This space's portals, as spaces/portal_rays.py packs them, and the two halves of a ray's crossing.
//
// A space knows nothing of another's coordinates. So `enter_portal` puts the ray in those of the
// opening, which both sides share, and the other space's `leave_portal` takes it from there.

// #import trace/paths

@group(0) @binding(28) var links: texture_2d<u32>;

const ROWS_PER_PORTAL = 9u;

struct Portal {
    // By rows. The opening is the square from −1 to 1 in x and y, and its front faces +z.
    opening_from_render: mat3x4f,
    haze: vec3f,       // the colour that the view through it fades into
    tolerance: f32,    // how far rounding may move its plane, along that z
    key: u32,          // a hash of its number
    other_space: u32,
    other_portal: u32, // the index of the way back, among that space's portals
    axes: mat3x3f,     // right, up and out of its front
    half_size: vec2f,
    exit_point: vec3f, // a hair in front of its centre, and so clear of the wall on which it lies
}

fn load_portal(index: u32) -> Portal {
    let row = ROWS_PER_PORTAL * index;
    let opening_from_render = mat3x4f(fetch(links, row), fetch(links, row + 1u), fetch(links, row + 2u));
    let haze = fetch(links, row + 3u);
    let words = fetch_bits(links, row + 4u);
    let right = fetch(links, row + 5u);
    let up = fetch(links, row + 6u);
    let axes = mat3x3f(right.xyz, up.xyz, fetch(links, row + 7u).xyz);
    return Portal(
        opening_from_render, haze.rgb, haze.w, words.x, words.y, words.z,
        axes, vec2f(right.w, up.w), fetch(links, row + 8u).xyz,
    );
}

// `point` is where the ray meets the opening, from −1 to 1. Lengths become multiples of half the
// opening's height, so a portal whose ends differ in size makes things grow or shrink.
fn enter_portal(path: Path, portal: Portal, point: vec2f) -> Path {
    var next = with_lengths_scaled(path, 1.0 / portal.half_size.y);
    // What goes into one front comes out of the other, which is half a turn about y.
    let half_turn = vec3f(-1.0, 1.0, -1.0);
    next.ray.origin = vec3f(point * portal.half_size / portal.half_size.y, 0.0) * half_turn;
    next.ray.direction = (path.ray.direction * portal.axes) * half_turn;
    next.space = portal.other_space;
    next.media = vec3u(0u);
    next.exit_portal = portal.other_portal;
    return next;
}

fn leave_portal(path: Path) -> Path {
    let portal = load_portal(path.exit_portal);
    var next = with_lengths_scaled(path, portal.half_size.y);
    next.ray.origin = portal.exit_point + portal.axes * path.ray.origin * portal.half_size.y;
    next.ray.direction = normalize(portal.axes * path.ray.direction);
    next.exit_portal = NO_PORTAL;
    return next;
}

fn with_lengths_scaled(path: Path, scale: f32) -> Path {
    var scaled = path;
    scaled.ray.t_max = select(path.ray.t_max * scale, ENDLESS, path.ray.t_max > 0.1 * ENDLESS);
    scaled.ray.width *= scale;
    scaled.bounce_distance *= scale;
    return scaled;
}
