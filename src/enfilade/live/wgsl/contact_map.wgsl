// Lookups in the map of contact_shadows.py: the fraction of the sky's light that the casters hide.

// #import live/contact_plane

@group(3) @binding(3) var contact_map: texture_2d<f32>;
@group(3) @binding(4) var contact_sampler: sampler;
@group(3) @binding(5) var<uniform> contact_view: View;

// At a point of the catcher. One that is not flat leaves the plane, and there the shadow fades.
fn contact_shadow(position: vec3f, normal: vec3f) -> f32 {
    let point = to_contact_plane(contact_view, position);
    let facing = saturate(dot(normal, unit(contact_view.clip_plane.xyz)));
    return hidden_sky(point.xy) * facing / (1.0 + point.z * point.z);
}

// Where a ray meets the plane. With this a shiny thing reflects its own shadow, and stands on the ground.
fn shadow_along(origin: vec3f, direction: vec3f) -> f32 {
    let start = to_contact_plane(contact_view, origin);
    let across = (contact_view.clip_from_render * vec4f(direction, 0.0)).xy;
    let step = vec3f(across, dot(contact_view.clip_plane.xyz, direction) * CONTACT_DEPTH);
    let meets = start.xy + step.xy * start.z / max(-step.z, 1e-20);
    return select(0.0, hidden_sky(clamp(meets, vec2f(-1e3), vec2f(1e3))), step.z < 0.0 && start.z > -0.01);
}

fn hidden_sky(on_plane: vec2f) -> f32 {
    let place = map_from_plane(on_plane);
    let hidden = textureSampleLevel(contact_map, contact_sampler, vec2f(0.5, -0.5) * place + 0.5, 0.0).x;
    let inside = 1.0 - smoothstep(vec2f(0.97), vec2f(1.0), abs(place));  // the last texels reach to infinity
    return saturate(hidden) * inside.x * inside.y;
}
