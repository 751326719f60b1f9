// As contact_heights.wgsl, for an opaque mesh. That needs no material, so all share this one shader.

// #import live/contact_plane

struct Caster {
    @builtin(position) pixel: vec4f,
    @location(0) height: f32,
}

@vertex
fn vertex(v: Vertex) -> Caster {
    let position = render_from_mesh(v.record) * vec4f(v.position_u.xyz, 1.0);
    return Caster(project(position), to_contact_plane(view, position).z);
}

@fragment
fn fragment(caster: Caster) -> @location(0) vec4f {
    let height = max(caster.height, 0.0);
    return vec4f(height, -height, 1.0, 0.0);
}
