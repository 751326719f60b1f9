// What shade.wgsl and catcher.wgsl share of direct lighting: a lamp's light at a point, and its shadows.
// Each defines a `lamp_light`, which the generated `direct_light` calls for every lamp.

// #import shading/lights
// #import live/shadows

// The addend is always 0. Mesa's Vulkan driver bakes much-used uniforms at known places into the
// shader, and would compile it again, and leak it, at every frame.
fn lamp_at(index: u32) -> Lamp {
    return lamps[index + u32(view.eye.w > 2.0)];
}

fn incident_light(lamp: Lamp, variant: LampVariant, point: vec3f, normal: vec3f) -> IncidentLight {
    if variant.kind == AREA {
        return area_light(lamp, point, normal);
    }
    return punctual_light(lamp, variant.kind == SUN, point);
}

// Applies the shadows of endless planes, and then those of the shadow maps. Part of a soft lamp's light
// is left to `quad_filtered_light`.
fn shadowed(
    unshadowed: vec3f, lamp: Lamp, variant: LampVariant, to_lamp: vec3f,
    m: Material, s: Surface, pixel: vec2f,
) -> vec3f {
    var light = unshadowed * plane_transmittance(lamp, variant, s);
    if variant.map_count > 0u && MAY_BE_SHADOWED && takes_light(m) {
        let shadow = shadow_at(lamp, variant, s, to_lamp, pixel);
        if variant.is_soft {
            add_to_quad_filter(shadow.quad_weight * light, shadow.visibility);
            light *= 1.0 - shadow.quad_weight;
        }
        light *= shadow.visibility;
    }
    return light;
}
