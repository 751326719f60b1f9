// Back-face culling for rays. Only a line of sight passes through the back of a single-sided thing:
// a ray from the camera, or its image in a mirror or through glass. To light both sides are solid, so
// that a roof casts a shadow from either. See extract/inverted_hulls.py for the one exception.

const MAX_BACKS = 8u;  // of one instance, that a ray may pass

// The intersect pass knows these of a ray, which the ray itself does not say.
var<private> is_portal_shadow_ray: bool;
var<private> has_been_reflected: bool;
// A kind that can cull its own faces, as a mesh can, does so while this is set.
var<private> culls_backs: bool;

fn is_line_of_sight(ray: Ray) -> bool {
    return queue.wanted == VISIBLE && !is_stopped_by_all(ray) && !is_portal_shadow_ray;
}

// For the other kinds: if the ray meets a back, start it again from just beyond. If it meets a front
// first of all, it started inside; and then a reflected ray ignores an inverted hull.
fn nearest_front(instance: u32, ray: Ray, nearest_so_far: Hit, is_hull: bool) -> Hit {
    var hit = nearest_so_far;
    var passed = 0.0;
    for (var backs = 0u; backs < MAX_BACKS; backs++) {
        let origin = ray.origin + passed * ray.direction;
        let rest = Ray(origin, ray.t_max - passed, ray.direction, width_at(ray, passed));
        let found = intersect_shape(kind_of(instance), instance, rest, Hit(hit.distance - passed, NOTHING, 0u, hit.cost));
        hit.cost = found.cost;
        if found.instance == NOTHING {
            break;
        }
        passed += found.distance;
        let near = NearPoint(origin + found.distance * ray.direction, found.face, -ray.direction, width_at(ray, passed));
        let point = point_on_shape(kind_of(instance), instance, near);
        let rate = dot(unit(point.normal), ray.direction);
        if rate < 0.0 {
            if !is_hull || backs > 0u {
                hit = Hit(passed, instance, found.face, hit.cost);
            }
            break;
        }
        passed += 2.0 * point.tolerance + 2e-6 * (passed + point.magnitude / max(rate, 1e-3 * length(ray.direction)));
    }
    return hit;
}
