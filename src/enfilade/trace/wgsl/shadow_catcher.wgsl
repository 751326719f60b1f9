// A shadow catcher lets a ray go straight on, dimmed by the fraction of the light that still gets there.
//
// Its tracer lights it like white paper, and queues those shadow rays. Their payloads are then scaled to
// add up to 1, and marked so that `gather.wgsl` multiplies the path's throughput by what arrives. That is
// a ratio estimator (Heitz, Hill and McGuire, 2018): where nothing is in the way it has no noise at all.

// #import trace/shadow_queue

fn catches_shadows(interaction: SurfaceInteraction) -> bool {
    let m = interaction.material;
    return is_shadow_catcher(m) && m.shadow_opacity > 0.0 && interaction.surface.front;
}

// `first` is the hit's first entry in the queue. Its last is kept for the light that nothing can stop,
// of which `unshadowed` has been found already.
fn dim_by_shadow_rays(first: u32, unshadowed: vec3f, opacity: f32, slot: u32) {
    let last = first + job.rays_per_hit - 1u;
    let mean = vec3f(1.0 / 3.0);
    var total = dot(unshadowed, mean);
    for (var index = first; index < last; index++) {
        total += dot(shadow_payloads[index].light, mean);
    }

    var rest = 1.0;
    for (var index = first; index < last; index++) {
        let share = opacity * dot(shadow_payloads[index].light, mean) / max(total, 1e-30);
        shadow_payloads[index] = ShadowPayload(vec3f(share), slot | DIMS_PATH);
        rest -= share;
    }
    write_no_shadow_rays(last, last + 1u, slot | DIMS_PATH);
    shadow_payloads[last].light = vec3f(max(rest, 0.0));
}
