// The vertex shader of a full-screen draw: one triangle that covers the screen, on the far plane.
// It needs no vertex buffer.

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) place: vec2f,  // normalised device coordinates: from −1 to 1, with y upwards
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Screen {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(place, 1.0, 1.0), place);
}
