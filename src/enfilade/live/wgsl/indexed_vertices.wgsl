// The usual way into mesh.wgsl: the GPU reads the index buffer, and hands over each vertex's attributes.

@vertex
fn vertex(v: Vertex) -> Fragment {
    return placed_vertex(v, vec2f(0.0));
}
