// Light that comes straight from lamps and glowing objects. It is only offered here: a shadow ray
// carries each offer, and the gather pass accepts those that arrive.

// Each glowing face or shape: the sum of chances up to it, its chance, its instance and its face.
@group(0) @binding(21) var emitters: texture_2d<u32>;
@group(0) @binding(22) var<storage, read_write> shadow_rays_out: array<Ray>;
@group(0) @binding(23) var<storage, read_write> shadow_cargo_out: array<Offer>;

fn seed_for(path: Path, purpose: u32) -> u32 {
    let depth = count_of(path, ONE_BOUNCE) + count_of(path, ONE_LAYER);
    return hash(hash(path.own.x + hash(job.seed)) + (depth << 16u) + purpose);
}

// `start` is a point and a width. Returns 1 if the ray is worth tracing.
fn offer(place: u32, path: Path, light: vec3f, start: vec4f, span: vec3f, is_endless: bool) -> f32 {
    let is_worth_it = largest(light) > 0.0;
    let reach = select(length(span), ENDLESS, is_endless);
    shadow_rays_out[place] = Ray(start.xyz, select(0.0, reach, is_worth_it), unit(span), start.w);
    let carried = select(vec3f(0.0), path.throughput * light, is_worth_it);
    shadow_cargo_out[place] = Offer(carried, path.slot);
    return f32(is_worth_it);
}

// Returns the light of the lamps that cast no shadows, and the number of shadow rays.
fn direct_light(c: Contact, path: Path) -> vec4f {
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
            let glow = sample_glow(start, c.width, u);
            let share = m.opacity / f32(job.area_rays);
            let light = share * lit_by_glow(m, s, unit(glow.span), glow.light);
            result.w += offer(place + i, path, light, vec4f(start, c.width), glow.span, false);
        }
    }
    return result;
}

struct Glow {
    span: vec3f,   // to just short of a point on a glowing object
    light: vec3f,  // what white paper that faced it would show, if all the light came from there
}

fn sample_glow(start: vec3f, width: f32, random: vec2f) -> Glow {
    // Find by bisection the emitter whose share of [0, 1) holds the number, then reuse the number.
    var low = 0u;
    var high = max(EMITTER_COUNT, 1u) - 1u;
    for (var step = 0u; step < 32u && low < high; step++) {
        let middle = (low + high) / 2u;
        let is_later = fetch(emitters, middle).x <= random.x;
        low = select(low, middle + 1u, is_later);
        high = select(middle, high, is_later);
    }
    let entry = fetch_bits(emitters, low);
    let chance = max(bitcast<f32>(entry.y), 1e-30);
    let u = vec2f(saturate(1.0 - (bitcast<f32>(entry.x) - random.x) / chance), random.y);
    let instance = entry.z;

    // A point in mesh space, and its normal, as long as the area that the point stands for.
    let viewer = mesh_from_render(instance) * vec4f(start, 1.0);
    var point: vec3f;
    var area: vec3f;
    if is_mesh(instance) {
        let corners = corner_rows(entry.w, 0u);
        point = (corners * sample_triangle(u)).xyz;
        area = 0.5 * cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz);
    } else if is_plane(instance) {
        // An endless plane fills half the sky: pick a direction, and see where it lands.
        let way = sample_cap(u, 1e-3);
        let distance = abs(viewer.y) / way.z;
        point = vec3f(viewer.x + distance * way.x, 0.0, viewer.z + distance * way.y);
        area = vec3f(0.0, TAU * distance * distance / way.z, 0.0);
    } else if is_field(instance) {
        // Aim at the ball round its box, and march. The area is then square to the ray.
        let sine2 = 3.0 / dot(viewer, viewer);
        let lowest = select(-1.0, sqrt(saturate(1.0 - sine2)), sine2 < 1.0);
        let way = frame_around(unit(vec3f(1e-9) - viewer)) * sample_cap(u, lowest);
        let stretch = length(render_from_mesh(instance) * vec4f(way, 0.0));
        let ray = Ray(viewer, ENDLESS, way, width / stretch);
        let distance = distance_to_field(instance, ray, ENDLESS);
        point = viewer + select(0.0, distance, distance < NOWHERE) * way;
        area = way * TAU * (1.0 - lowest) * dot(point - viewer, point - viewer);
    } else {
        // Only a cap of the sphere can be seen.
        let horizon = min(inverseSqrt(dot(viewer, viewer)), 1.0);
        point = frame_around(unit(viewer)) * sample_cap(u, horizon);
        area = point * TAU * (1.0 - horizon);
    }

    let m = render_from_mesh(instance);
    let back = start - m * vec4f(point, 1.0);
    let there = contact_at(instance, entry.w, point, unit(back), width, 0.0);
    let seen = abs(dot(normal_matrix(mat3x3f(m[0], m[1], m[2])) * area, unit(back)));
    let solid_angle = seen / max(dot(back, back) * chance, 1e-30);
    let light = emitted(there.material, there.surface) * solid_angle / PI;
    let span = (there.surface.position + there.clearance - start) * 0.9999;
    return Glow(span, select(vec3f(0.0), light, there.material.model == EMISSIVE));
}
