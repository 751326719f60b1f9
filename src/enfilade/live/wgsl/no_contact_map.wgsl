// In place of contact_map.wgsl, where there is none.

fn contact_shadow(position: vec3f, normal: vec3f) -> f32 {
    return 0.0;
}

fn shadow_along(origin: vec3f, direction: vec3f) -> f32 {
    return 0.0;
}
