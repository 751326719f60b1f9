// A portal in a reflection probe: a rectangle that shows a snapshot of the space beyond, or else its haze.
// snapshots.py takes the snapshots, and writes an instance for each portal.

// #import live/view

@group(0) @binding(0) var snapshots: texture_2d_array<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Impostor {
    @location(0) center: vec3f,
    @location(1) half_width: vec3f,
    @location(2) half_height: vec3f,
    @location(3) haze_and_layer: vec4f,  // the layer is −1 if it has no snapshot
}

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) haze_and_layer: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, portal: Impostor) -> Corner {
    let corner = index % 3u + index / 3u;  // of two triangles: 0, 1, 2 and 1, 2, 3
    let place = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0;
    let position = portal.center + place.x * portal.half_width + place.y * portal.half_height;
    // From behind a portal does not exist. From the front it hides the wall on which it lies.
    let to_eye = view.eye.xyz - position;
    let is_seen = dot(cross(portal.half_width, portal.half_height), to_eye) > 0.0;
    let clip = select(vec4f(2.0, 2.0, 0.0, 1.0), project(position + DEPTH_BIAS * to_eye), is_seen);
    return Corner(clip, position, vec2f(0.5, -0.5) * place + 0.5, portal.haze_and_layer);
}

// Alpha is as in shade.wgsl.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    // Four lookups across the pixel stand in for mipmaps.
    let layer = corner.haze_and_layer.a;
    let pixel = mat2x2f(dpdx(corner.uv), dpdy(corner.uv));
    var offset = vec2f(0.125, 0.375);
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += textureSampleLevel(snapshots, smooth_sampler, corner.uv + pixel * offset, i32(layer), 0.0).rgb;
        offset = vec2f(-offset.y, offset.x);
    }
    let light = select(corner.haze_and_layer.rgb, sum / 4.0, layer >= 0.0);
    return vec4f(light, nearness(corner.position));
}
