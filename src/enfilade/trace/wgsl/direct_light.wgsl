// Light that comes straight from lamps and glowing objects. It is only offered here: a shadow ray
// carries each offer, and the gather pass accepts those that arrive.

// #import trace/emitter_points

@group(0) @binding(22) var<storage, read_write> shadow_rays_out: array<Ray>;
@group(0) @binding(23) var<storage, read_write> shadow_cargo_out: array<ShadowPayload>;

fn seed_for(path: Path, purpose: u32) -> u32 {
    let depth = count_of(path, ONE_BOUNCE) + count_of(path, ONE_LAYER);
    return hash(hash(path.own.x + hash(job.seed)) + (depth << 16u) + purpose);
}

// `start` is a point and a width. Returns 1 if the ray is worth tracing.
fn offer(place: u32, path: Path, light: vec3f, start: vec4f, span: vec3f, is_endless: bool) -> f32 {
    let is_worth_it = largest(light) > 0.0;
    let t_max = select(length(span), ENDLESS, is_endless);
    shadow_rays_out[place] = Ray(start.xyz, select(0.0, t_max, is_worth_it), unit(span), start.w);
    let carried = select(vec3f(0.0), path.throughput * light, is_worth_it);
    shadow_cargo_out[place] = ShadowPayload(carried, path.slot);
    return f32(is_worth_it);
}

// Returns the light of the lamps that cast no shadows, and the number of shadow rays.
fn direct_light(c: SurfaceInteraction, path: Path) -> vec4f {
    let m = c.material;
    let s = c.surface;
    let start = s.position + c.clearance + c.bulge;
    var place = 0u;
    if stored_job.rays_per_hit > 0u {
        place = atomicAdd(&counters.lit, 1u) * job.rays_per_hit;
    }

    var result = vec4f(0.0);
    for (var index = 0u; index < stored_job.lamp_count; index++) {
        let lamp = lamps[index];
        let is_sun = u32(lamp.kind) == SUN;
        let arriving = incident(lamp, select(POINT, SUN, is_sun), s);
        let light = m.opacity * lit(m, s, arriving.direction, arriving.light);
        let count = select(u32(lamp.shadows), job.soft_rays, lamp.shadows > 1.0);
        result += vec4f(select(vec3f(0.0), light, count == 0u), 0.0);

        // A lamp with a size is a disc that faces us, and each ray aims at another part of it.
        for (var i = 0u; i < count; i++) {
            var span = select(lamp.position - start, arriving.direction, is_sun);
            if HAS_SOFT_LAMPS {
                let u = sobol(path.own.y * count + i, seed_for(path, index + 2u));
                span += frame_around(arriving.direction) * vec3f(lamp.radius * sample_disk(u), 0.0);
            }
            result.w += offer(place, path, light / f32(count), vec4f(start, c.width), span, is_sun);
            place++;
        }
    }

    if EMITTER_COUNT > 0u {
        for (var i = 0u; i < stored_job.area_rays; i++) {
            let u = sobol(path.own.y * job.area_rays + i, seed_for(path, 1u));
            let emitter = sample_emitter(start, c.width, u);
            let share = m.opacity / f32(job.area_rays);
            let light = share * lit_by_emitter(m, s, unit(emitter.span), emitter.light);
            result.w += offer(place + i, path, light, vec4f(start, c.width), emitter.span, false);
        }
    }
    return result;
}
