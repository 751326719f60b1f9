// Draws a buffer of pixels into the picture. A pixel that has not been traced yet has no alpha, and keeps
// what the rasteriser drew.

@group(0) @binding(0) var<storage> source: array<vec4f>;
@group(0) @binding(1) var<uniform> band: vec4i;  // begins with the picture's width

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let color = source[i32(screen.pixel.y) * band.x + i32(screen.pixel.x)];
    if color.a == 0.0 {
        discard;
    }
    return min(color, vec4f(MAX_HALF_FLOAT));
}
