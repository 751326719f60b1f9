// Toon's outline. The outlined things were first drawn alone, for their depth. A fragment is on the
// outline if, a little to any side of it, there is nothing of them that is about as near.

@group(1) @binding(1) var outline_depths: texture_depth_2d;
@group(1) @binding(2) var outline_sampler: sampler_comparison;

const RIM_TAPS = 12u;

fn inkiness(m: Material, s: Surface, pixel: vec2f) -> f32 {
    let size = vec2f(textureDimensions(outline_depths));
    var most = 0.0;
    for (var i = 0u; i < RIM_TAPS; i++) {
        let angle = TAU * (f32(i) / f32(RIM_TAPS) - 0.5);
        let offset = m.outline * vec2f(cos(angle), sin(angle));
        let along = offset.x * s.dx.position + offset.y * s.dy.position;
        let clip = project(s.position - s.view * outline_depth(s, along - dot(along, s.view) * s.view));
        let uv = (pixel + offset) / size;
        most = max(most, textureSampleCompareLevel(outline_depths, outline_sampler, uv, clip.z / clip.w));
    }
    return select(0.0, most, size.x > 1.0);  // a probe has no depths of its own
}
