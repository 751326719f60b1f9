// What a kind of geometry's raster shader hands to the fragment shader. Each such file defines
// `vertex`, `Fragment`, `surface_of`, which gives this, and `shaded`, which makes the output. It also
// gives `fragment_depth`, and `far_side`: the farthest point that the fragment stands for.

struct Seen {
    surface: Surface,
    is_there: bool,
}

var<private> seen_item: u32;  // which `surface_of` sets

// Direct3D's compiler refuses a derivative in a loop, and so a texture lookup that takes its own.
// So they are all taken before the loops over lamps and samples, and kept here.
var<private> uv_changes: array<mat2x2f, TEXTURE_LOOKUPS>;
var<private> normal_change: mat2x3f;

// A lookup outside any loop. Images are stored from the top down, but v runs upwards.
fn sample_first(lookup: u32, image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let upright = vec2f(uv.x, 1.0 - uv.y);
    uv_changes[lookup] = mat2x2f(dpdx(upright), dpdy(upright));
    return textureSample(image, filtering, upright);
}

// The same lookup once more, for another point of the pixel or another lamp.
fn sample_again(lookup: u32, image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let change = uv_changes[lookup];
    return textureSampleGrad(image, filtering, vec2f(uv.x, 1.0 - uv.y), change[0], change[1]);
}

fn depth_of(s: Surface) -> f32 {
    let clip = project(s.position);
    return saturate(clip.z / clip.w);
}

fn is_opaque(m: Material, s: Surface) -> bool {
    let transmits = is_glass(m) || (HAS_TRANSMISSION && m.transmission * (1.0 - m.metallic) > 0.005);
    return m.opacity >= 0.995 && !transmits;
}

// A sorted draw is of one `side` only. The way out of a transmissive solid is seen to at the way in.
fn is_drawn_side(m: Material, s: Surface, side: u32) -> bool {
    let transmits = is_glass(m) || (HAS_TRANSMISSION && m.transmission > 0.0);
    let is_way_out = transmits && is_solid(m) && !s.front && !IS_SHEET;
    return !is_way_out && (!SEES_BACKS || side == BOTH_SIDES || (side == FRONT_ONLY) == s.front);
}

// A material gives its thickness in the object's own units.
fn render_thickness(m: Material, s: Surface) -> f32 {
    let in_local = length(s.dx.local) + length(s.dy.local);
    return m.thickness * (length(s.dx.position) + length(s.dy.position)) / max(in_local, 1e-30);
}

// The mean fraction of light that a surface lets through to the shadow behind it. A map has few shades, so
// a transmissive material counts as bare glass, without the cost of its other layers.
fn passed_fraction(m: Material, s: Surface) -> f32 {
    var passed = vec3f(0.0);
    if is_glass(m) || HAS_TRANSMISSION {
        passed = (1.0 - unrefracted_reflectance(m, s)) * glass_tint(m, s);
        passed *= select(m.transmission * (1.0 - m.metallic), 1.0, is_glass(m));
        passed *= beer_lambert(m.absorption, select(0.0, render_thickness(m, s), s.front));
    }
    return mix(1.0, dot(passed, vec3f(1.0 / 3.0)), m.opacity);
}
