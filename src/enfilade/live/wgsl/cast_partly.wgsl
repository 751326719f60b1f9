// A field or a see-through thing in a shadow map. A map holds no partial shadows, so they are made by
// ordered dithering: from none to all four texels of each 2×2 block, which the lookup's filter averages.

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> @builtin(frag_depth) f32 {
    let seen = surface_of(f, anticlockwise);
    let s = seen.surface;
    let m = first_material(0u, f.record.x, s);
    let texel = vec2u(f.pixel.xy) & vec2u(1u);
    // The two sides fill the block in different orders, so that their shadows about multiply.
    let order = select(vec4f(2.0, 0.0, 3.0, 1.0), vec4f(0.0, 1.0, 2.0, 3.0), s.front);
    let threshold = (order[2u * (texel.x ^ texel.y) + texel.y] + 0.5) / 4.0;
    let once = passed_fraction(m, s);
    let is_clear = is_glass(m) || (is_solid(m) && m.opacity > 0.5);
    let least = select(0.0, 0.2, is_clear && s.front);  // or clear glass would cast nothing
    let blocked = max(1.0 - select(once, once * once, IS_ONE_SIDED), least);
    if !seen.is_there || blocked < threshold {
        discard;
    }
    return depth_of(s);
}
