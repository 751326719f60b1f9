// The shade pass of the debug views: what the camera's ray met, instead of its light.

const NORMAL = 0u;
const DEPTH = 1u;
const ALBEDO = 2u;
const COST = 3u;
const WHICH_SPACE = 4u;  // the direction of the ray where it ends, times one more than the space

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    let hit = load_hit(id.x);
    var path = load_path(id.x);
    var value = vec3f(select(0.0, ENDLESS, VIEW == DEPTH));
    var goes_on = false;
    let crossing = first_crossing(ray, hit.distance);
    if crossing.link != NOTHING {
        let crossed = cross_portal(crossing, ray, path);
        value = vec3f(select(0.0, crossing.distance, VIEW == DEPTH));
        if crossed.kept > 0.0 {
            send(crossed.onward);
        }
    } else if hit.instance != NOTHING {
        let c = interaction_of(ray, hit, 0.0);
        value = select(c.material.color, c.surface.normal, VIEW == NORMAL);
        value = select(value, vec3f(hit.distance * depth_bias_factor(hit.instance)), VIEW == DEPTH);

        // A hole in a surface is no surface: go on through it.
        if c.material.opacity == 0.0 && count_of(path, ONE_LAYER) < 64u {
            path.state += ONE_LAYER;
            send(Branch(Ray(c.surface.position - c.clearance, ENDLESS, ray.direction, c.width), path));
            value *= f32(VIEW == DEPTH);
            goes_on = true;
        }
    }
    if VIEW == WHICH_SPACE {
        value = ray.direction * f32(SPACE + 1u) * f32(crossing.link == NOTHING && !goes_on);
    }
    value = select(value * path.throughput, vec3f(f32(hit.cost)), VIEW == COST);
    radiance[path.slot] += vec4f(value, 0.0);
    check_loops();
}
