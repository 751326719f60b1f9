// A prepass for a screen effect: the normal of the first surface at each pixel's centre, and its depth.

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> Shaded {
    let found = surface_of(f, anticlockwise);
    let m = first_material(0u, f.record.x, found.surface);
    let s = with_normal_map(found.surface, m);
    if !found.is_there || m.opacity == 0.0 || is_under_exit(s.position, s.geometric) {
        discard;
    }
    return shaded(vec4f(s.normal, 1.0), s);
}
