// A caster in the height field of a contact shadow. Blending keeps the greatest of each channel, which
// gives the highest top, the lowest underside (negated), and how much light the densest caster stops.

// #import live/contact_plane

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let seen = surface_of(f, anticlockwise);
    let m = first_material(0u, f.record.x, seen.surface);
    let passed = passed_fraction(m, seen.surface);
    let height = max(to_contact_plane(view, seen.surface.position).z, 0.0);
    if !seen.is_there || passed > 0.99 {
        discard;
    }
    // A field shows only its underside. The far side of its box stands for its top.
    let top = max(height, to_contact_plane(view, far_side(f)).z);
    // Clear glass under something dense, as a stem is under wine, must not bring that down to the floor.
    var head_on = seen.surface;
    head_on.view = head_on.normal;
    let underside = select(height, 1e4, passed_fraction(m, head_on) > 0.8);
    return vec4f(top, -underside, 1.0 - passed, 0.0);
}
