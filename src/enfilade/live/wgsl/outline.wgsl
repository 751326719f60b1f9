// Toon's outline. The outlined things were first drawn alone, for their depth. A fragment is on the
// outline if, a little to any side of it, there is nothing of them that is about as near.

@group(1) @binding(1) var outline_depths: texture_depth_2d;
@group(1) @binding(2) var outline_sampler: sampler_comparison;

fn inkiness(m: Material, s: Surface, pixel: vec2f) -> f32 {
    let size = vec2f(textureDimensions(outline_depths));
    var most = 0.0;
    let angle = TAU / f32(RIM_TAPS);
    let turn = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
    var offset = vec2f(m.outline, 0.0);
    for (var i = 0u; i < RIM_TAPS; i++) {
        offset = turn * offset;
        let along = offset.x * s.dx.position + offset.y * s.dy.position;
        let aside = along - dot(along, s.view) * s.view;
        let clip = project(s.position - s.view * outline_depth(s, aside));
        let uv = (pixel + offset) / size;
        let depth = clip.z / clip.w;
        most = max(most, textureSampleCompareLevel(outline_depths, outline_sampler, uv, depth));
    }
    return select(0.0, most, size.x > 1.0);  // a probe has no depths of its own
}
