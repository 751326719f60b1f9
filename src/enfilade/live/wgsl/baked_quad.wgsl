// Baked light at a quarter of the cost. It changes slowly, so the four pixels of a quad share one lookup, at
// their middle: each reads two of the eight nodes. Each still has its own normal.

// #import shading/baked_light

fn ambient_at(s: Surface, pixel: vec2f) -> vec3f {
    if IS_ONE_SIDED {  // a field's neighbouring pixels may be far apart
        return baked_irradiance(s, s.normal);
    }
    let lane = vec2u(pixel) & vec2u(1u);

    // The middle may be off the triangle, and beyond a corner. Nodes allow for half a cell of that.
    let stray = 1.5 * max(length(s.dx.position), length(s.dy.position));
    let back = clamp(stray - 0.5 * baked_grid.cell, 0.0, 0.7 * distance(s.position, view.eye.xyz));
    let place = to_grid(quad_mean(s.position + back * s.view, pixel));
    let doubt = mat2x3f(s.dx.position, s.dy.position) * (1.2 / baked_grid.cell);
    let towards_viewer = min(LIFT + 3.0 * stray / baked_grid.cell, 1.5) * s.view;
    let side = Side(LIFT * s.geometric + towards_viewer, s.view, doubt);
    let own = node_harmonics(place, side, vec3u(lane, 0u)) + node_harmonics(place, side, vec3u(lane, 1u));

    // Turned on its side, a column holds one coefficient's three channels.
    let rows = transpose(own);
    var sum = quad_mean(rows[0].rgb, pixel);
    sum += s.normal.x * quad_mean(rows[1].rgb, pixel);
    sum += s.normal.y * quad_mean(rows[2].rgb, pixel);
    sum += s.normal.z * quad_mean(rows[3].rgb, pixel);
    return max(sum / max(quad_mean(rows[0].aaa, pixel), vec3f(1e-9)), vec3f(0.0));
}
