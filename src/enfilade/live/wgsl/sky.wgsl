// The background, or skybox: the scene's radiance in each pixel's direction. Alpha is as in shade.wgsl.

// #import live/view

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let direction = direction_at(screen.place);
    var radiance: vec3f;
    if IS_REFLECTION {
        radiance = reflected_background(direction);
    } else {
        radiance = background(direction);
    }
    return vec4f(min(radiance, vec3f(MAX_HALF_FLOAT)), f32(HAS_COVERAGE));
}
