// Toon's outline, by finding silhouettes in a depth prepass of the outlined objects. A fragment is on
// the outline if, a little to any side of it, the prepass has nothing that is about as near.

@group(1) @binding(1) var outline_depths: texture_depth_2d;
@group(1) @binding(2) var outline_sampler: sampler_comparison;

// How much of the pixel the ink covers.
fn outline_coverage(m: Material, s: Surface, pixel: vec2f) -> f32 {
    let size = vec2f(textureDimensions(outline_depths));
    let angle = TAU / f32(OUTLINE_TAPS);
    let rotation = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
    var offset = vec2f(m.outline, 0.0);
    var coverage = 0.0;
    for (var i = 0u; i < OUTLINE_TAPS; i++) {
        // Go round a ring of pixels, and find the greatest depth at which each is still this surface.
        offset = rotation * offset;
        let on_surface = offset.x * s.dx.position + offset.y * s.dy.position;
        let across_view = on_surface - dot(on_surface, s.view) * s.view;
        let clip = project(s.position - s.view * outline_depth(s, across_view));
        let uv = (pixel + offset) / size;
        coverage = max(coverage, textureSampleCompareLevel(outline_depths, outline_sampler, uv, clip.z / clip.w));
    }
    return select(0.0, coverage, size.x > 1.0);  // a reflection probe has no prepass
}
