// The depth-only pass for an opaque mesh, as in a shadow map. It needs no fragment shader.

@vertex
fn vertex(v: Vertex) -> @builtin(position) vec4f {
    return project(render_from_mesh(v.record) * vec4f(v.position_u.xyz, 1.0));
}
