// Rays that meet a portal leave this space's queue. The host takes them to the next; see scheduler.py.

@group(0) @binding(28) var links: texture_2d<u32>;
// Those that leave are at the start of this buffer. The slots' stacks are at its end.
@group(0) @binding(29) var<storage, read_write> branches: array<Branch>;

// A portal counts as nearer than it is by this share, so that it hides the wall on which it lies.
const LINK_PULL = 1e-3;
const ROWS_PER_LINK = 5u;

struct Crossing {
    link: u32,
    distance: f32,
    height: f32,  // of the ray's origin above the link, in thresholds; see `PortalLink.first_level`
}

// The first link that the ray enters from the front, before it has gone as far as `t_max`.
fn first_crossing(ray: Ray, t_max: f32) -> Crossing {
    var first = Crossing(NOTHING, t_max, 0.0);
    for (var link = 0u; link < LINK_COUNT; link++) {
        let row = ROWS_PER_LINK * link;
        let inward = mat3x4f(fetch(links, row), fetch(links, row + 1u), fetch(links, row + 2u));
        let start = vec4f(ray.origin, 1.0) * inward;
        let way = vec4f(ray.direction, 0.0) * inward;
        let distance = -start.z / way.z;
        let pulled = distance * (1.0 - LINK_PULL) + fetch(links, row + 3u).w / way.z;
        let is_inside = all(abs(start.xy + distance * way.xy) <= vec2f(1.0));
        let is_first = select(distance, pulled, first.link == NOTHING) < first.distance;
        if start.z > 0.0 && way.z < 0.0 && is_inside && is_first {
            first = Crossing(link, distance, start.z);
        }
    }
    return first;
}

// How much is left of a view that is so many portals deep: the twin of that in links.py.
fn clearness(level: f32) -> f32 {
    return saturate((PORTAL_DEPTH + 1.0 - level) / min(PORTAL_DEPTH, 3.0));
}

struct Crossed {
    onward: Branch,
    kept: f32,    // the share of what is beyond that shows
    haze: vec3f,  // and what shows in place of the rest
}

fn cross_portal(crossing: Crossing, ray: Ray, path: Path) -> Crossed {
    let before = f32(path.route & 0xffffu) / STEPS_PER_LEVEL;
    let is_from_the_eye = before == 0.0 && count_of(path, ONE_BOUNCE) == 0u && widening() > 0.0;
    let level = before + select(1.0, min(crossing.height, 1.0), is_from_the_eye);
    let kept = clearness(level) / max(clearness(before), 1e-9);

    var onward = path;
    onward.route = ((AT_PORTAL + crossing.link) << 16u) + max(u32(level * STEPS_PER_LEVEL), 1u);
    let point = ray.origin + crossing.distance * ray.direction;
    let arrived = Ray(point, ENDLESS, ray.direction, width_at(ray, crossing.distance));
    let haze = (1.0 - kept) * fetch(links, ROWS_PER_LINK * crossing.link + 3u).rgb;
    return Crossed(Branch(arrived, onward), kept, haze);
}

// Put a ray in the next wave, or among those that leave.
fn send(next: Branch) {
    if LINK_COUNT > 0u && (next.path.route >> 16u) != SPACE {
        branches[atomicAdd(&counters.left, 1u)] = next;
    } else {
        let place = atomicAdd(&counters.onward, 1u);
        rays_out[place] = next.ray;
        cargo_out[place] = next.path;
    }
}
