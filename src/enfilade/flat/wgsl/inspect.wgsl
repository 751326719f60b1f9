// The debug views: the way out of the nearest edge, or the distance to it.

const NORMAL = 0u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    let point = in_pixel(id.x, vec2f(0.5));
    let found = survey(point);
    let edge = edge_near(found.nearest, own_point(shape_of(found.nearest), point));
    let normal = select(edge.normal, vec2f(0.0), found.nearest == NOTHING);
    sums[id.x] = vec4f(select(vec3f(found.distance), vec3f(normal, 0.0), VIEW == NORMAL), 1.0);
}
