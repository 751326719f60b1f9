// Draws a portal's triangles, which the view tree has already clipped and projected. The steps of
// stencil_portals.py differ mostly in their depth and stencil state, and so share this shader.

struct PortalVertex {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) haze_and_fade: vec4f,
    @location(2) background: vec4f,
) -> PortalVertex {
    // A wipe leaves the background, as far away as can be. The other steps draw the haze.
    let haze = vec4f(haze_and_fade.rgb, 1.0) * select(1.0, haze_and_fade.a, IS_FADED);
    let depth = select(position.z, 1.0, IS_WIPE);
    return PortalVertex(vec4f(position.xy, depth, 1.0), select(haze, background, IS_WIPE));
}

@fragment
fn fragment(@location(0) @interpolate(flat) color: vec4f) -> @location(0) vec4f {
    return color;
}
