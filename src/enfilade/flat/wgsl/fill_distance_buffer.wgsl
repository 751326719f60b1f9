// Fills the grid of distance_buffer.wgsl. Each thread writes one cell's distance to any surface.

@group(0) @binding(6) var<storage, read_write> cells_out: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2f(vec2u(id.x % BUFFER_SIDE, id.x / BUFFER_SIDE));
    let point = job.half_size * (2.0 * (cell + 0.5) / f32(BUFFER_SIDE) - 1.0);
    cells_out[id.x] = vec4f(min(abs(nearest_surface(point).distance), scene_size().far));
}
