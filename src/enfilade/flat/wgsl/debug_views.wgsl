// The debug views. Each pixel gets the normal of the surface that is nearest to its centre, or the
// signed distance to that surface, as VIEW says.

const NORMAL = 0u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    let point = point_in_pixel(id.x, vec2f(0.5));
    let nearest = nearest_surface(point);
    let surface = surface_point_near(nearest.primitive, local_point(shape_of(nearest.primitive), point));
    let normal = select(surface.normal, vec2f(0.0), nearest.primitive == NONE);
    sums[id.x] = vec4f(select(vec3f(nearest.distance), vec3f(normal, 0.0), VIEW == NORMAL), 1.0);
}
