// The guide "depth" of the image passes that are drawn within a view: metres from the eye, worked back
// from the depth buffer of guides.wgsl.

// #import live/unproject

@group(0) @binding(2) var guide_depths: texture_2d<f32>;  // unfilterable

fn load_depth(index: vec2i) -> vec4f {
    let inside = clamp(index, vec2i(0), color_size() - 1);
    let depth = textureLoad(guide_depths, inside, 0).x;
    let uv = (vec2f(inside) + 0.5) / vec2f(color_size());
    let point = unproject(vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y), depth);
    // Parallel rays start at the clip plane.
    let from_plane = depth / length(view.clip_plane.xyz);
    let from_eye = select(from_plane, distance(point, view.eye.xyz), view.eye.w > 0.0);
    return vec4f(select(FARTHEST, METRES * from_eye, depth < 1.0));
}
