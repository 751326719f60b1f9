// Rays that meet portals. A portal is not in the BVH: each shade pass first asks whether its ray
// entered one before it got to its hit, and if so carries it through in place of shading the hit.

// #import trace/portal_table

// A portal counts as nearer than it is by this fraction, so that it hides the wall on which it lies.
const PORTAL_DEPTH_BIAS = 1e-3;

struct Crossing {
    portal: u32,   // or NOTHING
    distance: f32,
    point: vec2f,  // in the opening, from −1 to 1
    height: f32,   // of the ray's origin above it, where 1 is as near as the eye begins to step through
}

// Where a ray enters an opening from the front: it meets the plane z = 0 in the opening's coordinates.
fn crossing_of(ray: Ray, portal: u32, opening_from_render: mat3x4f) -> Crossing {
    let origin = vec4f(ray.origin, 1.0) * opening_from_render;
    let direction = vec4f(ray.direction, 0.0) * opening_from_render;
    let distance = -origin.z / direction.z;
    let point = origin.xy + distance * direction.xy;
    let enters = origin.z > 0.0 && direction.z < 0.0 && all(abs(point) <= vec2f(1.0));
    return Crossing(select(NOTHING, portal, enters), distance, point, origin.z);
}

// The first portal that the ray enters, before it has gone as far as `t_max`.
fn first_crossing(ray: Ray, t_max: f32) -> Crossing {
    var first = Crossing(NOTHING, t_max, vec2f(0.0), 0.0);
    for (var index = 0u; index < PORTAL_COUNT; index++) {
        let portal = load_portal(index);
        let found = crossing_of(ray, index, portal.opening_from_render);

        // Against a surface it has its bias; against another portal it has none.
        let bias = select(0.0, PORTAL_DEPTH_BIAS + portal.tolerance / found.height, first.portal == NOTHING);
        if found.portal != NOTHING && found.distance * (1.0 - bias) < first.distance {
            first = found;
        }
    }
    return first;
}

// How much is left of a view that is so many portals deep. Recursion must end somewhere, so the last
// levels fade out. spaces/portal_links.py has the same for the rasteriser.
fn portal_visibility(level: f32) -> f32 {
    return saturate((PORTAL_DEPTH + 1.0 - level) / min(PORTAL_DEPTH, 3.0));
}

struct Crossed {
    path: Path,   // on its way out of the other end, and dimmed by the fade
    haze: vec3f,  // the light that shows in place of what faded
}

fn cross_portal(path: Path, crossing: Crossing) -> Crossed {
    let portal = load_portal(crossing.portal);
    var next = path;

    // Go one level deeper. A portal that the eye is stepping through counts for less, so that the
    // fade does not jump as the eye crosses.
    let is_from_the_eye = path.portal_level == 0.0 && path.bounces == 0u && widening() > 0.0;
    let step = select(1.0, min(crossing.height, 1.0), is_from_the_eye);
    next.portal_level += max(step, 1.0 / STEPS_PER_PORTAL_LEVEL);
    let visibility = portal_visibility(next.portal_level) / max(portal_visibility(path.portal_level), 1e-9);
    next.throughput *= visibility;

    // Advance to the opening, and go through.
    next.ray.t_max = max(path.ray.t_max - crossing.distance, 1e-20);
    next.ray.width = select(width_at(path.ray, crossing.distance), path.ray.width, is_stopped_by_all(path.ray));
    return Crossed(enter_portal(next, portal, crossing.point), (1.0 - visibility) * portal.haze);
}
