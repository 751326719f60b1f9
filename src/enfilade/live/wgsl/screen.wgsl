// One triangle that covers the screen, as far away as can be.

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) place: vec2f,  // from −1 to 1, with y upwards
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Screen {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(place, 1.0, 1.0), place);
}
