// The fragment shader of a ShadowCatcher. It is black, and as opaque as the fraction of the light that the
// casters keep from it: that of the lamps, by their shadow maps, and that from all round, by the map of
// contact_shadows.py.

// #import live/fog
// #import live/lamp_shadows

var<private> unshadowed_light: vec3f;

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> Shaded {
    let found = surface_of(f, anticlockwise);
    let s = found.surface;
    let m = first_material(0u, f.record.x, s);
    normal_change = mat2x3f(dpdx(s.normal), dpdy(s.normal));

    unshadowed_light = ambient(s.normal);
    var arriving = unshadowed_light * (1.0 - contact_shadow(s.position, s.normal));
    arriving += direct_light(m, s, f.pixel.xy);
    arriving += quad_filtered_light(f.pixel.xy);
    let whole = dot(unshadowed_light, vec3f(1.0));
    let shadow = saturate((whole - dot(arriving, vec3f(1.0))) / max(whole, 1e-20));

    if !found.is_there || !s.front || (HAS_OPENINGS && is_under_exit(s.position, s.geometric)) {
        discard;
    }
    return shaded(fogged(vec4f(0.0, 0.0, 0.0, shadow * m.shadow_opacity), s.position), s);
}

fn lamp_light(lamp: Lamp, variant: LampVariant, m: Material, s: Surface, pixel: vec2f) -> vec3f {
    let incident = incident_light(lamp, variant, s.position, s.normal);
    let light = incident.light * max(dot(s.normal, incident.direction), 0.0);
    unshadowed_light += light;
    return shadowed(light, lamp, variant, incident.direction, m, s, pixel);
}
