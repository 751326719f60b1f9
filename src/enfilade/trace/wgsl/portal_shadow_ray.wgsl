// A scout is a shadow ray that goes through portals. It carries the light that it will bring if it
// arrives, and the keys of the links that it must pass on the way. Each link takes its own key off.

const ARRIVED = 0x7fffu;  // in place of a space; the host then adds its light to its slot

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    let hit = load_hit(id.x);
    var next = Branch(ray, load_path(id.x));
    var travelled = hit.distance;

    let crossing = first_crossing(ray, hit.distance);
    if crossing.link != NOTHING {
        let crossed = cross_portal(crossing, ray, next.path);
        next.path.throughput *= crossed.kept * f32(next.path.own.x != 0u);
        next.path.route = crossed.onward.path.route;
        next.path.own.x -= fetch_bits(links, ROWS_PER_LINK * crossing.link + 4u).x;
        next.ray.origin = crossed.onward.ray.origin;
        travelled = crossing.distance;
    } else if hit.instance != NOTHING {
        let c = interaction_of(ray, hit, 0.0);
        let is_ignored = ray.width > 0.0 && (load_instance(hit.instance).flags & CASTS_SHADOWS) == 0u;
        next.path.throughput *= select(light_let_through(c, ray), vec3f(1.0), is_ignored);
        next.path.throughput *= f32(count_of(next.path, ONE_LAYER) < 64u);
        next.path.state += ONE_LAYER;
        next.ray.origin = c.surface.position - c.clearance;
    } else {
        let sky = select(vec3f(1.0), sky_light(ray.direction), next.path.own.y == 1u);
        next.path.throughput *= sky * f32(next.path.own.x == 0u);
        next.path.route = ARRIVED << 16u;
    }
    next.ray.t_max = max(ray.t_max - travelled, 1e-20);
    if largest(next.path.throughput) > 0.0 {
        send(next);
    }
    check_loops();
}
