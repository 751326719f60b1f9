// How the path tracer lights a shadow catcher: by a few pairs of shadow rays. One of each pair goes to a
// sampled light, and the other to the sky in a cosine-weighted direction; MIS weighs the two.

// #import trace/shadow_catcher

fn catch_shadows(path: Path, interaction: SurfaceInteraction) {
    let origin = interaction.surface.position + interaction.error_offset;
    let frame = orthonormal_basis(interaction.surface.normal);
    let seed = bounce_seed(path) + FOR_CATCHER;
    let first = reserve_shadow_rays();
    var unshadowed = vec3f(0.0);
    for (var pair = 0u; pair < CATCHER_PAIRS; pair++) {
        let index = sample_index(path.slot) * CATCHER_PAIRS + pair;
        let u = sobol(index, seed);

        // Sample a light. One that is beyond a portal counts as casting no shadow.
        let light = sample_light(origin, frame[2], vec3f(u, sobol(index, hash(seed)).x));
        let paper_pdf = cosine_hemisphere_pdf(light.direction * frame);
        var arriving = light.light * paper_pdf;
        if HAS_SKIES && light.kind == SKY {
            arriving *= sky_light(light.direction) * light.pdf / (light.pdf + paper_pdf);
        }
        let is_traced = light.needs_ray && light.route == 0u;
        unshadowed += select(arriving, vec3f(0.0), is_traced);
        let to_light = Ray(origin, light.distance, light.direction, interaction.width);
        record_source(LAMP_LIGHT + light.kind, NOTHING);
        write_shadow_ray(first + 2u * pair, to_light, select(vec3f(0.0), arriving, is_traced), path.slot);

        // Sample the sky as paper would.
        let local = sample_cosine_hemisphere(u);
        let to_sky = Ray(origin, ENDLESS, frame * local, interaction.width);
        let light_pdf = select(0.0, sky_hit_pdf(to_sky.direction), HAS_SKIES);
        let weight = cosine_hemisphere_pdf(local) / max(cosine_hemisphere_pdf(local) + light_pdf, 1e-30);
        record_source(BACKGROUND_LIGHT, NOTHING);
        write_shadow_ray(first + 2u * pair + 1u, to_sky, weight * sky_light(to_sky.direction), path.slot);
    }
    dim_by_shadow_rays(first, unshadowed, interaction.material.shadow_opacity, path.slot);
}
