// Fog in the rasteriser. Each fragment is fogged as it is shaded, so edges are anti-aliased as they were,
// and see-through things blend rightly. A view fogs only its own part of the line of sight: one in a mirror
// or through a portal starts there, and the way to that is fogged by the view that shows it.

// #import live/view

// How far the line of sight to a point has gone in this view.
fn distance_in_view(point: vec3f) -> f32 {
    let from_eye = view.eye.w * point - view.eye.xyz;
    let has_exit = any(view.exit != vec4f(0.0));
    let plane = select(view.clip_plane, view.exit, has_exit);
    let from_plane = dot(plane, vec4f(point, 1.0)) / max(dot(plane.xyz, unit(from_eye)), 1e-30);
    let from_start = select(length(from_eye) - view.radius, 1e30, view.eye.w == 0.0);
    // `||` would be a branch on uniforms alone, for which Mesa compiles a shader again whenever they change.
    let starts_at_plane = has_exit | (view.is_reflection > 0.0) | (view.eye.w == 0.0);
    return select(from_start, min(from_start, from_plane), starts_at_plane);
}

// The fog in front of a point: its light, and in alpha how much it hides.
fn fog_before(point: vec3f) -> vec4f {
    if !HAS_FOG {
        return vec4f(0.0);
    }
    let hidden = 1.0 - fog_transmittance(distance_in_view(point));
    return hidden * vec4f(fog_color(unit(view.eye.w * point - view.eye.xyz)), 1.0);
}

// For a colour with premultiplied alpha. What shows through it has been fogged already.
fn fogged(color: vec4f, point: vec3f) -> vec4f {
    let fog = fog_before(point);
    return select(color, vec4f((1.0 - fog.a) * color.rgb + color.a * fog.rgb, color.a), HAS_FOG);
}
