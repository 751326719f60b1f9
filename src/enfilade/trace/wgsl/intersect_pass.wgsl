// The intersect pass: each ray of a queue gets its closest hit.

// #import trace/paths

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let index = queued_ray(id.x);
        if HAS_SINGLE_SIDES && queue.kind == PATH_QUEUE {
            is_portal_shadow_ray = index >= job.slot_capacity;
            has_been_reflected = HAS_INVERTED_HULLS && (paths[index].level_and_flags & IS_REFLECTED) != 0u;
        }
        rays[index].hit = hit_and_what_touches(rays[index].ray);
        check_loops();
    }
}

// Written as a loop, so that the compiler makes one copy of `closest_hit` and not two. See touching.wgsl.
fn hit_and_what_touches(ray: Ray) -> Hit {
    if !HAS_NESTED_MEDIA {
        return closest_hit(ray);
    }
    var hit: Hit;
    var traced = ray;
    touched_medium = 0u;
    loop {
        let found = closest_hit(traced);
        let medium = select(0u, medium_of(found.instance), found.instance != NOTHING);
        if touched_medium > 0u {
            hit = with_touching_medium(hit, medium);
            break;
        }
        hit = with_touching_medium(found, 0u);
        if medium == 0u || queue.kind != PATH_QUEUE {
            break;
        }
        touched_medium = medium;
        traced = touching_probe(ray, found);
    }
    return hit;
}

// A short ray straight through the surface at a hit.
fn touching_probe(ray: Ray, hit: Hit) -> Ray {
    let point = ray.origin + hit.distance * depth_bias_factor(hit.instance) * ray.direction;
    let inward = mesh_from_render(hit.instance);
    let view = inward * vec4f(-ray.direction, 0.0);
    let near = NearPoint(inward * vec4f(point, 1.0), hit.face, view, width_at(ray, hit.distance));
    let normal = unit((point_on_shape(kind_of(hit.instance), hit.instance, near).normal * inward).xyz);
    let gap = touching_gap(point);
    return Ray(point - gap * normal, 2.0 * gap, normal, 0.0);
}
