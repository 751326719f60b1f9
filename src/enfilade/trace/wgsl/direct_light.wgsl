// Direct lighting for Whitted's tracer: the light that reaches a hit straight from every lamp, and
// from a few random points of the emitters.
//
// Nothing is traced here. The light is worked out as if nothing were in the way, and becomes the
// payload of a shadow ray. The gather pass adds up the payloads of the rays that arrive.

// #import trace/emitter_table
// #import trace/shadow_queue

// Each use of random numbers at a hit has a sequence of its own, seeded by `hash(seed + purpose)`.
const FOR_MICROFACET = 0u;
const FOR_EMITTERS = 1u;
const FOR_LAMPS = 2u;  // plus the lamp's index

struct DirectLight {
    radiance: vec3f,   // from the lamps that cast no shadows, before the throughput
    shadow_rays: u32,  // how many were queued for the rest
}

// `throughput` is the fraction of the hit's light that reaches the pixel whose sum is in `slot`.
fn direct_lighting(
    hit: SurfaceInteraction, throughput: vec3f, slot: u32, sample_index: u32, seed: u32,
) -> DirectLight {
    let m = hit.material;
    let s = hit.surface;
    let origin = s.position + hit.error_offset + hit.terminator_offset;
    var direct = DirectLight(vec3f(0.0), 0u);

    // Reserve this hit's entries in the queue of shadow rays.
    var entry = 0u;
    if stored_job.rays_per_hit > 0u {
        entry = reserve_shadow_rays();
    }

    for (var index = 0u; index < stored_job.lamp_count; index++) {
        // Shade with the lamp. Without shadows, that is all.
        let lamp = lamps[index];
        let incident = punctual_light(lamp, is_sun(lamp), s.position);
        let light = m.opacity * reflected_light(m, s, incident);
        let count = select(u32(lamp.shadows), job.soft_rays, lamp.shadows == SOFT_SHADOWS);
        direct.radiance += select(vec3f(0.0), light, count == 0u);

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
        for (var i = 0u; i < stored_job.area_rays; i++) {
            let u = sobol(sample_index * job.area_rays + i, hash(seed + FOR_EMITTERS));
            let emitter = sample_emitter(origin, hit.width, u);
            let ray = Ray(origin, length(emitter.span), unit(emitter.span), hit.width);
            let light = m.opacity * reflected_area_light(m, s, IncidentLight(ray.direction, emitter.light));
            direct.shadow_rays += write_shadow_ray(entry + i, ray, throughput * light / f32(job.area_rays), slot);
        }
    }
    return direct;
}
