// Degenerate rays, resolved by perturbation. A beam may start exactly on a surface, or run exactly into
// a corner. Rounding would then put some of its light on one side and some on the other. So it is
// moved a little, to one side, and does what beams near it do.

const RING = 16u;  // points at which the surroundings of a source are tested

// A source that lies on a surface is put just outside it: in the medium of lowest priority.
fn off_any_surface(point: vec2f, axis: vec2f) -> vec2f {
    let radius = 4.0 * nearest_surface(point).epsilon;
    var outermost = NONE;
    var sum = vec2f(0.0);
    var count = 0u;
    for (var n = 0u; n < select(0u, RING, radius > 0.0); n++) {
        // No point lies straight ahead or to the side, where a face is likely to be.
        let heading = on_circle((f32(n) + 0.4) / f32(RING));
        let direction = rotate(axis, heading);
        let medium = medium_at(point + radius * direction);
        if n == 0u || higher_priority(medium, outermost) != medium {
            outermost = medium;
            sum = vec2f(0.0);
            count = 0u;
        }
        // Between two ways out, the one ahead is preferred, and then the one to the left.
        sum += direction * f32(medium == outermost) * (1.5 + dot(heading, vec2f(0.6, 0.3)));
        count += u32(medium == outermost);
    }
    // In a corner it goes farther out, so that hardly any of its rays strike the very vertex.
    return point + select(1.0, 16.0, count < RING / 2u - 1u) * radius * unit(vec3f(sum, 0.0)).xy;
}

// Within so far of a corner, the normal is a blend of the two sides'. A fractal has no corners.
fn corner_size(primitive: u32, point: vec2f) -> f32 {
    let shape = shape_of(primitive);
    return select(max(shape.normal_step * shape.scale, 16.0 * epsilon_at(primitive, point)), 0.0, shape.is_fractal);
}

// Whether the surface turns here, or a third medium begins, as where two primitives stand side by side.
fn is_at_corner(surface: SurfaceInteraction, medium: u32) -> bool {
    let at = surface.at;
    let is_hit = surface.t < UNBOUNDED && !surface.is_thin_lens && corner_size(surface.hit.primitive, at.point) > 0.0;
    var is_corner = at.is_corner;
    for (var n = 0u; n < select(0u, 4u, is_hit && HAS_CONTACTS); n++) {
        let along = select(-8.0, 8.0, (n & 1u) == 0u) * at.epsilon * left_of(at.normal);
        let found = medium_beside(at.point + along, select(-at.normal, at.normal, n < 2u), at.epsilon);
        is_corner = is_corner || found != select(surface.next_medium, medium, n < 2u);
    }
    return is_hit && is_corner;
}

// Whether a short step stays in a medium. It is tested most closely where a wall could be: near.
fn stays_in(medium: u32, point: vec2f, step: vec2f) -> bool {
    var stays = true;
    for (var fraction = 1.0; fraction > 0.01; fraction *= 0.5) {
        stays = stays && medium_at(point + fraction * step) == medium;
    }
    return stays;
}

// Whether a ray touched a surface on its way without crossing it. It may have slipped through a seam.
fn has_grazed(surface: SurfaceInteraction, ray: Ray) -> bool {
    let t = min(surface.hit.t_touch, scene_size().far);
    return t < scene_size().far && t < surface.t - corner_size(surface.hit.touched, ray.origin + t * ray.direction);
}

// Like `intersect`, but a ray that would strike a corner, or graze a surface, steps aside just before it.
fn intersect_perturbed(path: PathState, t_min: f32, avoids_corners: bool) -> SurfaceInteraction {
    // Each of these, in corner sizes, is tried to the left and then to the right. The first is
    // only for a ray that grazes.
    var shifts = array<f32, 4>(0.1, 2.0, 0.5, 8.0);
    var attempt = 0u;
    var chosen: SurfaceInteraction;
    var moved = path;
    var t_corner = 0.0;
    var size = 0.0;     // of that corner
    var t_aside = 0.0;  // how far the ray has come when it steps aside
    var has_room = true;
    for (var is_first = true; ; is_first = false) {
        // Trace the ray, and keep what it finds if that is clear of corners.
        var surface = intersect(moved, t_min);
        let grazes = avoids_corners && has_grazed(surface, moved.ray);
        let is_clear = !avoids_corners || (has_room && !grazes && !is_at_corner(surface, path.medium));
        surface.t += t_aside;
        if is_first || is_clear {
            chosen = surface;
        }
        if is_clear || attempt == 8u {
            break;
        }

        // Otherwise try again, from a little to one side.
        if is_first {
            t_corner = select(surface.t, surface.hit.t_touch, grazes);
            let primitive = select(surface.hit.primitive, surface.hit.touched, grazes);
            size = corner_size(primitive, path.ray.origin + t_corner * path.ray.direction);
            attempt = select(2u, 0u, grazes);
        }
        let shift = shifts[attempt / 2u] * size;
        let step = select(-shift, shift, attempt % 2u == 0u) * left_of(path.ray.direction);
        t_aside = max(0.5 * t_corner, t_corner - 64.0 * shift);
        let point = path.ray.origin + t_aside * path.ray.direction;
        has_room = stays_in(path.medium, point, step);
        moved.ray.origin = point + step;
        attempt += 1u;
    }
    return chosen;
}
