// Direct lighting for Whitted's tracer: the light that reaches a hit straight from every lamp, and
// from a few random points of the emitters.
//
// Nothing is traced here. The light is worked out as if nothing were in the way, and becomes the
// payload of a shadow ray. The gather pass adds up the payloads of the rays that arrive.

// #import shading/sky_lamps
// #import trace/emitter_table
// #import trace/light_terms
// #import trace/shadow_queue
// #import trace/shadow_catcher

// Each use of random numbers at a hit has a sequence of its own, seeded by `hash(seed + purpose)`.
const FOR_MICROFACET = 0u;
const FOR_EMITTERS = 1u;
const FOR_CHOICES = 2u;
const FOR_AMBIENT = 3u;
const FOR_LAMPS = 4u;  // plus the lamp's index

struct DirectLight {
    radiance: vec3f,   // from the lamps that cast no shadows, before the throughput
    shadow_rays: u32,  // how many were queued for the rest
    first_entry: u32,  // of the hit, in that queue
    next_entry: u32,
}

// `throughput` is the fraction of the hit's light that reaches the pixel whose sum is in `slot`.
fn direct_lighting(
    hit: SurfaceInteraction, throughput: vec3f, slot: u32, sample_index: u32, seed: u32,
) -> DirectLight {
    let m = hit.material;
    let s = hit.surface;
    let origin = s.position + hit.error_offset + hit.terminator_offset;
    var direct = DirectLight(vec3f(0.0), 0u, 0u, 0u);

    // Reserve this hit's entries in the queue of shadow rays.
    var entry = 0u;
    if stored_job.rays_per_hit > 0u {
        entry = reserve_shadow_rays();
    }
    direct.first_entry = entry;

    for (var index = 0u; index < stored_job.lamp_count; index++) {
        // Shade with the lamp. Without shadows, that is all.
        let lamp = lamps[index];
        let incident = punctual_light(lamp, is_sun(lamp), s.position);
        let light = m.opacity * reflected_lamp_light(lamp, m, s, incident);
        let count = select(u32(lamp.shadows), job.soft_rays, lamp.shadows == SOFT_SHADOWS);
        direct.radiance += select(vec3f(0.0), light, count == 0u);
        record_source(LAMP_LIGHT, index);
        record_unshadowed(slot, throughput * light * f32(count == 0u));

        // Divide its light among shadow rays, each to another point of the lamp.
        for (var i = 0u; i < count; i++) {
            var on_disk = vec2f(0.0);
            if HAS_SOFT_LAMPS {
                on_disk = sample_disk(sobol(sample_index * count + i, hash(seed + FOR_LAMPS + index)));
            }
            let to_lamp = vector_to_lamp(lamp, origin, incident.direction, on_disk);
            let ray = Ray(origin, select(length(to_lamp), ENDLESS, is_sun(lamp)), unit(to_lamp), hit.width);
            direct.shadow_rays += write_shadow_ray(entry, ray, throughput * light / f32(count), slot);
            entry++;
        }
    }

    // Estimate the light of all the emitters from a few points on them.
    if EMITTER_COUNT > 0u {
        record_source(EMITTER_LIGHT, NOTHING);
        for (var i = 0u; i < stored_job.area_rays; i++) {
            let u = sobol(sample_index * job.area_rays + i, hash(seed + FOR_EMITTERS));
            let emitter = sample_emitter(origin, hit.width, u);
            let ray = Ray(origin, length(emitter.span), unit(emitter.span), hit.width);
            let light = m.opacity * reflected_area_light(m, s, IncidentLight(ray.direction, emitter.light));
            direct.shadow_rays += write_shadow_ray(entry, ray, throughput * light / f32(job.area_rays), slot);
            entry++;
        }
    }

    // The entries that are left are for a shadow catcher.
    direct.next_entry = entry;
    if HAS_SHADOW_CATCHER {
        write_no_shadow_rays(entry, direct.first_entry + job.rays_per_hit, slot);
    }
    return direct;
}

// A shadow catcher is lit as white paper is. It also sends rays all round, for ambient occlusion.
// Returns how many rays it has queued.
fn catch_shadows(hit: SurfaceInteraction, slot: u32, sample_index: u32, seed: u32) -> u32 {
    var paper = hit;
    paper.material.color = vec3f(1.0);
    paper.material.opacity = 1.0;
    let direct = direct_lighting(paper, vec3f(1.0), slot, sample_index, seed);

    // The ambient light is shared among them by how bright it is in each direction.
    let frame = orthonormal_basis(hit.surface.normal);
    let origin = hit.surface.position + hit.error_offset;
    let count = direct.first_entry + job.rays_per_hit - 1u - direct.next_entry;
    var sum = 0.0;
    record_source(BACKGROUND_LIGHT, NOTHING);
    for (var i = 0u; i < count; i++) {
        let u = sobol(sample_index * count + i, hash(seed + FOR_AMBIENT));
        let ray = Ray(origin, ENDLESS, frame * sample_cosine_hemisphere(u), hit.width);
        let brightness = max_component(ambient(ray.direction)) + 1e-20;
        write_shadow_ray(direct.next_entry + i, ray, vec3f(brightness), slot);
        sum += brightness;
    }
    for (var i = 0u; i < count; i++) {
        shadow_payloads[direct.next_entry + i].light *= ambient(hit.surface.normal) / sum;
    }
    dim_by_shadow_rays(direct.first_entry, direct.radiance, hit.material.shadow_opacity, slot);
    return direct.shadow_rays + count;
}
