// The background, or skybox: the scene's radiance in each pixel's direction. Alpha holds
// 1 / distance, as in shade.wgsl, and so is zero.

// #import live/view

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return vec4f(min(background(direction_at(screen.place)), vec3f(MAX_HALF_FLOAT)), 0.0);
}
