// A solid thing in a shadow map: only its depth is needed.

@vertex
fn vertex(v: Vertex) -> @builtin(position) vec4f {
    return project(render_from_mesh(v) * vec4f(v.position_u.xyz, 1.0));
}
