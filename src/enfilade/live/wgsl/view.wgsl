// The view from which a pass looks at the scene: the camera's, a shadow map's, a probe's or a
// mirror's. It projects points of render space to clip space, and finds the ray through a place on
// the screen. views.py and spaces/projection.py fill it in.

// #import live/shadow_map_scale

struct View {
    clip_from_render: mat4x4f,
    clip_plane: vec4f,
    eye: vec4f,
    scale: ShadowMapScale,
    layer: f32,          // of a shadow map
    is_reflection: f32,  // 1 for a mirror's or a probe's view
    radius: f32,         // of the object that a probe serves; 0 if many share it
    exit: vec4f,         // the plane of the portal that it looks out of, over that plane's thickness
    insets: vec4f,       // of its bounds from the screen's left, bottom, right and top
    unused: array<vec4f, 6>,
}

@group(1) @binding(0) var<uniform> view: View;

// Depth is the distance from the clip plane, so the GPU's own clipping removes what is behind it.
fn project(point: vec3f) -> vec4f {
    let clip = view.clip_from_render * vec4f(point, 1.0);
    return vec4f(clip.xy, dot(view.clip_plane, vec4f(point, 1.0)), clip.w);
}

// 1 / distance: from the eye, or for parallel rays from the clip plane. The picture's alpha holds this.
fn nearness(point: vec3f) -> f32 {
    let ahead = dot(view.clip_plane, vec4f(point, 1.0)) / dot(view.clip_plane.xyz, -view.eye.xyz);
    return 1.0 / max(select(ahead, distance(point, view.eye.xyz), view.eye.w > 0.0), 1e-4);
}

// The length that would fill the screen from top to bottom, at the depth of a point.
fn screen_height_at(point: vec3f) -> f32 {
    let rows = transpose(view.clip_from_render);
    let across = rows[1].xyz - dot(rows[1].xyz, view_forward()) * view_forward();
    return 2.0 * max(dot(rows[3], vec4f(point, 1.0)), 1e-9) / length(across);
}

fn view_forward() -> vec3f {
    return select(unit(transpose(view.clip_from_render)[3].xyz), -view.eye.xyz, view.eye.w == 0.0);
}

// Whether a surface is the one on which the exit lies. Clipping would leave that to chance.
fn is_under_exit(point: vec3f, normal: vec3f) -> bool {
    let is_parallel = abs(dot(view.exit.xyz, normal)) > 0.99 * length(view.exit.xyz);
    return is_parallel && dot(view.exit, vec4f(point, 1.0)) < 1.0;
}

// −1 if the view shows a mirror image, as those of mirrors and of cube maps do; otherwise 1.
fn view_handedness() -> f32 {
    let rows = transpose(view.clip_from_render);
    return -sign(dot(cross(rows[0].xyz, rows[1].xyz), view_forward()));
}

// The direction in which the view looks at a place on the screen. The points that land there lie
// on two planes, one for x and one for y, and the ray is where those cross.
fn direction_at(screen: vec2f) -> vec3f {
    let rows = transpose(view.clip_from_render);
    let x_plane = unit(rows[0].xyz - screen.x * rows[3].xyz);
    let y_plane = unit(rows[1].xyz - screen.y * rows[3].xyz);
    return normalize(cross(y_plane, x_plane)) * view_handedness();
}
