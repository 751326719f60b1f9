// The shade pass of the debug views. In place of its light, a camera ray brings back a property of
// what it hit: its normal, depth, albedo or uv, the cost of finding it, or the space that it is in. Or
// it brings back a drawing of its triangles, or of the boxes round them.

// #import trace/parking
// #import trace/portals
// #import trace/spawn_ray
// #import trace/wireframe

const NORMAL = 0u;
const DEPTH = 1u;
const ALBEDO = 2u;
const COST = 3u;
const WHICH_SPACE = 4u;  // the direction of the ray where it ends, times one more than the space
const UV = 5u;
const WIREFRAME = 6u;
const BVH = 7u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queue.count {
        let slot = queued_ray(id.x);
        send(inspect(load_path(slot, 0u), rays[slot].hit), 0u);
        check_loops();
    }
}

fn inspect(path: Path, hit: Hit) -> Path {
    report(path, COST, vec3f(f32(hit.cost - (touching_medium(hit) << 16u))));
    // Portals scale this length, which began as 1, so depth is in the camera's own units.
    let unit_length = path.bounce_distance;

    // Go through a portal, at full strength until nothing shows of what is beyond.
    let crossing = first_crossing(path.ray, hit.distance);
    if crossing.portal != NOTHING {
        report(path, DEPTH, vec3f(crossing.distance / unit_length));
        var next = cross_portal(path, crossing).path;
        next.throughput = vec3f(f32(!is_ended(next)));
        return next;
    }

    if hit.instance == NOTHING {
        report(path, DEPTH, vec3f(ENDLESS));
        report(path, WIREFRAME, PAPER);
        report(path, BVH, boxes_over(PAPER, path.ray, ENDLESS));
    } else {
        let interaction = interaction_of(path.ray, hit, 0.0);
        report(path, DEPTH, vec3f(hit.distance * depth_bias_factor(hit.instance) / unit_length));

        // A hole in a surface is no surface: go on through it.
        if interaction.material.opacity == 0.0 && path.layers < MAX_LAYERS {
            var next = path;
            next.ray = spawn_ray(interaction, path.ray.direction, true);
            next.layers++;
            return next;
        }
        report(path, NORMAL, interaction.surface.normal);
        report(path, ALBEDO, interaction.material.color);
        report(path, UV, vec3f(interaction.surface.uv, 0.0));
        report(path, WIREFRAME, wireframe(hit, interaction.surface));
        report(path, BVH, boxes_over(vec3f(clay(interaction.surface)), path.ray, hit.distance));
    }
    report(path, WHICH_SPACE, path.ray.direction * f32(job.space + 1u));
    return ended(path);
}

fn report(path: Path, view: u32, value: vec3f) {
    if view == VIEW {
        add_light(path, value);
    }
}
