// Empty-space skipping. The distance buffer is a grid over the picture that holds how far each cell's
// centre is from any surface. A ray strides through open space by it without evaluating a field, and
// is sphere traced only where something is near.

@group(0) @binding(5) var cells: texture_2d<u32>;

// A lower bound on the distance from a point to any surface.
fn clearance(point: vec2f) -> f32 {
    let size = 2.0 * job.half_size / f32(BUFFER_SIDE);
    let cell = clamp(floor((point + job.half_size) / size), vec2f(0.0), vec2f(f32(BUFFER_SIDE - 1u)));
    let stored = fetch(cells, u32(cell.y) * BUFFER_SIDE + u32(cell.x)).x;
    return stored - distance(point, (cell + 0.5) * size - job.half_size);
}

fn closest_hit(ray: Ray, t_min: f32) -> Hit {
    if !HAS_DISTANCE_BUFFER {
        return closest_hit_within(ray, vec2f(t_min, UNBOUNDED));
    }
    let cell = 2.0 * max(job.half_size.x, job.half_size.y) / f32(BUFFER_SIDE);
    var hit: Hit;
    var t = t_min;
    for (var stretch = 0u; ; stretch++) {
        // Stride until something is within a cell.
        for (var step = 0u; step < 64u; step++) {
            let free = clearance(ray.origin + t * ray.direction);
            t += max(free - 0.1 * cell, 0.0);
            if free < cell {
                break;
            }
        }
        // Trace the next few cells; or all the rest, if the ray has left the grid or stopped often.
        let is_last = stretch == 24u || any(abs(ray.origin + t * ray.direction) > job.half_size);
        let t_max = select(t + 12.0 * cell, UNBOUNDED, is_last);
        hit = closest_hit_within(ray, vec2f(t, t_max));
        if hit.primitive != NONE || is_last {
            break;
        }
        t = t_max - 0.1 * cell;
    }
    return hit;
}
