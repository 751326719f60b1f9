// Blends a space's fog over its portals, once the views through them are drawn.

// #import live/fog
// #import live/unproject

struct PortalVertex {
    @builtin(position) @invariant position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@location(0) position: vec3f) -> PortalVertex {
    return PortalVertex(vec4f(position, 1.0), position.xy);
}

@fragment
fn fragment(portal: PortalVertex) -> @location(0) vec4f {
    return min(fog_before(unproject(portal.place, portal.position.z)), vec4f(MAX_HALF_FLOAT));
}
