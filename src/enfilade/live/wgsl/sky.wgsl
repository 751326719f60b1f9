// The background. Its nearness, in alpha, is zero. A 16-bit float holds little more than 6e4.

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return vec4f(min(background(direction_at(screen.place)), vec3f(6e4)), 0.0);
}
