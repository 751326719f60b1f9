// Labels, drawn straight from their glyphs' outlines, and so sharp at any size. A pixel's coverage is
// the area of it that the outlines enclose, which is a sum over their edges. A soft halo keeps the
// letters readable where a beam crosses them.

@group(0) @binding(13) var glyphs: texture_2d<u32>;  // see `_packed_glyphs` in overlay.py

const HALO = 0.2;  // in ems

// Ink over part of a pixel. Mixed in linear light, dark strokes would look thinner than light ones.
fn inked(color: vec3f, coverage: f32) -> vec4f {
    let is_dark = max_component(color) < max_component(fetch(table, AMBIENT_RGB_ROW).rgb);
    return vec4f(color, 1.0) * select(coverage, coverage * (2.0 - coverage), is_dark);
}

// The signed area of the pixel [0, 1]² that lies to the left of an edge.
fn area_left_of(start: vec2f, end: vec2f) -> f32 {
    let y = saturate(vec2f(start.y, end.y));
    if y.x == y.y {
        return 0.0;
    }
    // Over those heights x runs linearly from low to high. Take the mean of saturate(x), by its integral.
    let x = start.x + (y - start.y) / (end.y - start.y) * (end.x - start.x);
    let span = vec2f(min(x.x, x.y), max(x.x, x.y) + 1e-3);
    let integral = 0.5 * saturate(span) * saturate(span) + max(span - 1.0, vec2f(0.0));
    return (y.y - y.x) * select((integral.y - integral.x) / (span.y - span.x), 1.0, span.x >= 1.0);
}

// A box is (left, bottom, right, top).
fn is_near_box(point: vec2f, box: vec4f, margin: f32) -> bool {
    return all(point > box.xy - margin) && all(point < box.zw + margin);
}

fn label_at(label: u32, scene_point: vec2f) -> vec4f {
    let pose = fetch(table, FIRST_LABEL + 4u * label);         // heading (2), position (2)
    let box = fetch(table, FIRST_LABEL + 4u * label + 1u);     // in ems
    let ink = fetch(table, FIRST_LABEL + 4u * label + 2u);     // colour (3), metres to an em
    let span = vec4u(fetch(table, FIRST_LABEL + 4u * label + 3u));  // of its glyphs: first, count

    // Work in ems. Letters that are no larger than a pixel are left out.
    let em = max(ink.w, 1e-30);
    let pixel = job.pixel_size / em;
    let point = rotate(scene_point - pose.zw, vec2f(pose.x, -pose.y)) / em + 0.5 * (box.xy + box.zw);
    let margin = max(HALO, pixel);
    if pixel > 1.0 || !is_near_box(point, box, margin) {
        return vec4f(0.0);
    }

    // Add up the area, and find the nearest edge, over the glyphs that are near.
    var area = 0.0;
    var gap = HALO;
    for (var glyph = span.x; glyph < span.x + span.y; glyph++) {
        let edges = vec4u(fetch(glyphs, 2u * glyph + 1u));
        let count = select(0u, edges.y, is_near_box(point, fetch(glyphs, 2u * glyph), margin));
        for (var n = 0u; n < count; n++) {
            let edge = fetch(glyphs, edges.x + n);
            area += area_left_of((edge.xy - point) / pixel + 0.5, (edge.zw - point) / pixel + 0.5);
            gap = min(gap, distance_to_segment(point, edge));
        }
    }
    let halo = vec4f(fetch(table, AMBIENT_RGB_ROW).rgb, 1.0) * 0.9 * (1.0 - smoothstep(0.25 * HALO, HALO, gap));
    return over(inked(ink.rgb, saturate(area)), halo);
}
