// The path tracer's shade pass (James Kajiya, 1986). Each hit looks at one source of light, and then
// sends its ray on in one random direction.
//
// A glowing object or the sky can be found in both ways, so each way counts for a share that depends
// on how likely it was: multiple importance sampling (Veach and Guibas, 1995).

@group(0) @binding(22) var<storage, read_write> shadow_rays_out: array<Ray>;
@group(0) @binding(23) var<storage, read_write> shadow_cargo_out: array<ShadowPayload>;

const SURE_BOUNCES = 3u;  // after these, Russian roulette may end a path
const MOST_LAYERS = 250u;

// What a path remembers of its last bounce, in its own two words.
struct Memory {
    pdf: f32,  // of its direction; 0 if no source was looked for that way
    behind: f32,   // how far back that was from the ray's origin
    absorption: vec3f,
}

// They are kept as floats cut short, to 16 bits each and to 10.
fn recall(path: Path) -> Memory {
    let last = lengthened(vec3u(path.own.x, path.own.x >> 16u, 0u) & vec3u(0xffffu), 6u, 10u);
    let medium = lengthened((path.own.yyy >> vec3u(0u, 10u, 20u)) & vec3u(1023u), 5u, 5u);
    return Memory(last.x, last.y, medium);
}

fn memorised(memory: Memory) -> vec2u {
    let last = shortened(vec3f(memory.pdf, memory.behind, 0.0), 6u, 10u);
    let medium = shortened(memory.absorption, 5u, 5u) * u32(HAS_ABSORPTION);
    return vec2u(last.x | (last.y << 16u), dot(medium, vec3u(1u, 1u << 10u, 1u << 20u)));
}

// To so many bits of exponent and of fraction. What is too small becomes 0, which stands for itself.
fn shortened(x: vec3f, exponent: u32, fraction: u32) -> vec3u {
    let least = (127u - (1u << (exponent - 1u))) << fraction;
    let rounded = (bitcast<vec3u>(abs(x)) + (1u << (22u - fraction))) >> vec3u(23u - fraction);
    return min(max(rounded, vec3u(least)) - least, vec3u((1u << (exponent + fraction)) - 1u));
}

fn lengthened(bits: vec3u, exponent: u32, fraction: u32) -> vec3f {
    let least = (127u - (1u << (exponent - 1u))) << fraction;
    return select(bitcast<vec3f>((bits + least) << vec3u(23u - fraction)), vec3f(0.0), bits == vec3u(0u));
}

// Veach's power heuristic: the share of a bounced ray. The rest is the next event's.
fn mis_weight(by_bounce: f32, by_source: f32) -> f32 {
    let ratio = by_source / by_bounce;
    return select(1.0, 1.0 / (1.0 + ratio * ratio), by_bounce > 0.0 && by_source > 0.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    let hit = load_hit(id.x);
    var path = load_path(id.x);
    var memory = recall(path);
    var light = vec4f(0.0);  // and 1 if the background shows
    var next: Branch;

    let crossing = first_crossing(ray, hit.distance);
    var distance = select(hit.distance, crossing.distance, crossing.link != NOTHING);
    if crossing.link == NOTHING && hit.instance != NOTHING {
        // Numbers for the choices of a source and a lobe, for a point of that, and for a direction.
        let index = sample_index(path.slot);
        let seed = hash(pixel_seed(path.slot) + 8u * count_of(path, ONE_BOUNCE) + 2048u * count_of(path, ONE_LAYER));
        let u = mat3x2f(sobol(index, seed), sobol(index, seed + 2u), sobol(index, seed + 4u));
        let chances = unpack2x16unorm(hash(seed + index));

        distance *= depth_bias_factor(hit.instance);
        let c = interaction_of(ray, hit, f32(has(path, REFLECTED)));
        // A ray that meets the inside of glass knows best what it was in.
        let is_leaving = is_glass(c.material) && !c.surface.front;
        path.throughput *= unabsorbed(select(memory.absorption, c.material.absorption * METRES, is_leaving), distance);
        memory.behind += distance;
        if chances.x * 0.99999 >= c.material.opacity {
            next = Branch(Ray(c.surface.position - c.clearance, ENDLESS, ray.direction, c.width), path);
            next.path.throughput *= f32(count_of(path, ONE_LAYER) < MOST_LAYERS);
            next.path.state += ONE_LAYER;
        } else {
            light = vec4f(emitted(c.material, c.surface) * emitter_share(c, hit.instance, path, memory), 0.0);
            if count_of(path, ONE_BOUNCE) < job.bounces {
                let lit = lit_point(c);
                if CANDIDATE_COUNT > 0u && !is_delta(lit.bsdf) {
                    light += vec4f(look_at_source(c, lit, path, vec3f(u[1], u[0].x)), 0.0);
                }
                next = bounce(c, lit, path, &memory, vec4f(u[2], u[0].y, chances.y));
            }
        }
    } else if crossing.link != NOTHING {
        path.throughput *= unabsorbed(memory.absorption, distance);
        let crossed = cross_portal(crossing, ray, path);
        light = vec4f(crossed.haze, 0.0);
        next = crossed.onward;
        next.path.throughput *= crossed.kept;
        // Sources were looked for only so many portals deep.
        let is_too_deep = count_of(path, ONE_WAITING) == 0u;
        next.path.state = (path.state | CROSSED) - select(ONE_WAITING, 0u, is_too_deep);
        memory.pdf *= f32(!is_too_deep);
        memory.behind += distance;
    } else {
        path.throughput *= unabsorbed(memory.absorption, distance);
        let is_seen = count_of(path, ONE_BOUNCE) == 0u;
        let sky = select(sky_light(ray.direction), background(ray.direction), is_seen);
        light = vec4f(sky * mis_weight(memory.pdf, select(0.0, sky_hit_pdf(ray.direction), HAS_SKIES)), 0.0);
        if IS_TRANSPARENT && is_seen && !has(path, CROSSED) {
            light = vec4f(0.0, 0.0, 0.0, 1.0);
        }
    }

    radiance[path.slot] += vec4f(path.throughput, 1.0) * light;
    next.path.own = memorised(memory);
    if largest(next.path.throughput) > 0.0 {
        send(next);
    }
    check_loops();
}

// Beer and Lambert's law.
fn unabsorbed(absorption: vec3f, distance: f32) -> vec3f {
    return select(vec3f(1.0), exp(-absorption * min(distance, 1e20)), HAS_ABSORPTION);
}

fn emitter_share(c: SurfaceInteraction, instance: u32, path: Path, memory: Memory) -> f32 {
    if !HAS_EMITTERS || c.material.model != EMISSIVE {
        return 1.0;
    }
    let s = c.surface;
    let origin = s.position + memory.behind * s.view;
    let pdf = emitter_hit_pdf(instance, origin, -s.view, memory.behind, s.geometric, has(path, CROSSED));
    return mis_weight(memory.pdf, pdf);
}

// A hit in the terms of bsdf.wgsl.
struct Lit {
    bsdf: Bsdf,
    frame: mat3x3f,
    view: vec3f,
}

fn lit_point(c: SurfaceInteraction) -> Lit {
    // Near an outline, a smoothed normal can lean away from the viewer. Lean it back.
    let s = c.surface;
    let frame = frame_around(normalize(s.normal + s.view * max(0.002 - dot(s.normal, s.view), 0.0)));
    return Lit(bsdf_of(c.material, s), frame, s.view * frame);
}

// Returns the light that needs no shadow ray.
fn look_at_source(c: SurfaceInteraction, lit: Lit, path: Path, u: vec3f) -> vec3f {
    let s = c.surface;
    let is_two_sided = lit.bsdf.ior > 0.0;
    let source = sample_light(s.position + c.clearance, lit.frame[2] * f32(!is_two_sided), u);
    let is_lamp = HAS_LAMPS && source.kind == LAMP;

    // A lamp's highlight, met after a diffuse bounce, would be a lone bright speck. Spread it out.
    var bsdf = lit.bsdf;
    let least = select(0.3, 0.12, is_two_sided);
    bsdf.alpha = max(bsdf.alpha, least * f32(is_lamp && has(path, SCATTERED) && bsdf.alpha > 0.0));
    let local = source.direction * lit.frame;
    let scattered = evaluate_bsdf(bsdf, lit.view, local);
    var light = source.light * scattered.value;
    light *= select(1.0 - mis_weight(scattered.pdf, source.pdf), 1.0, is_lamp);

    let is_above = dot(source.direction, s.geometric) > 0.0;
    let lift = select(-c.clearance, c.clearance + select(vec3f(0.0), c.bulge, is_lamp), local.z > 0.0);
    var ray = Ray(s.position + lift, source.distance, source.direction, c.width);
    light *= f32(is_lamp || is_above == (local.z > 0.0));
    if HAS_PATTERNED_EMITTERS && source.instance != NOTHING {
        light *= emitted_along(source, &ray);
    }
    // Whatever can be seen hides a glowing object or the sky, though it may cast no lamp's shadow.
    ray.width *= select(-1.0, 1.0, is_lamp);
    // It must stop well short if it was aimed from the surface's other side, or goes through portals.
    ray.t_max *= select(0.998, 1.0, is_lamp || (local.z > 0.0 && source.route == 0u));

    if ROUTE_COUNT > 1u && source.route > 0u {
        if largest(light) > 0.0 {
            queue_portal_shadow_ray(ray, path, light, source);
        }
        return vec3f(0.0);
    }
    if HAS_SKIES {
        light *= select(vec3f(1.0), sky_light(source.direction), source.kind == SKY);
    }
    if source.needs_ray && largest(light) > 0.0 && first_crossing(ray, ray.t_max).link == NOTHING {
        let place = atomicAdd(&counters.lit, 1u);
        shadow_rays_out[place] = ray;
        shadow_cargo_out[place] = ShadowPayload(path.throughput * light, path.slot);
    }
    return select(light, vec3f(0.0), source.needs_ray);
}

// A shadow ray that must cross portals goes as a scout; see portal_shadow_ray.wgsl.
fn queue_portal_shadow_ray(ray: Ray, path: Path, light: vec3f, source: LightSample) {
    let keys = fetch_bits(sources, ROWS_PER_ROUTE * source.route + 3u).w;
    let own = vec2u(keys, u32(source.kind == SKY));
    let scout = Path(path.throughput * light, path.slot, SPACE << 16u, PORTAL_SHADOW_RAY + ONE_BOUNCE, own);
    branches[atomicAdd(&counters.left, 1u)] = Branch(ray, scout);
}

// `u.xyz` picks the direction, and `u.w` plays the roulette.
fn bounce(c: SurfaceInteraction, lit: Lit, path: Path, memory: ptr<function, Memory>, u: vec4f) -> Branch {
    let s = c.surface;
    let scattered = sample_bsdf(lit.bsdf, lit.view, u.xyz);
    let passes = scattered.direction.z < 0.0;

    // A smoothed normal can send the ray to the wrong side of the true surface. Fold it back.
    var direction = normalize(lit.frame * scattered.direction);
    let height = dot(direction, s.geometric);
    let is_folded = (height < 0.0) != passes;
    direction -= select(0.0, 2.0 * height, is_folded) * s.geometric;
    let inside = select((*memory).absorption, c.material.absorption * METRES * f32(s.front), passes);
    *memory = Memory(select(scattered.pdf, 0.0, is_folded), 0.0, inside);

    var next = path;
    next.throughput *= scattered.value;
    let is_blurred = scattered.pdf > 0.0;
    let is_wide = is_blurred && scattered.pdf < 3.0;
    next.state = (path.state & ~(CROSSED | (255u * ONE_WAITING))) + ONE_BOUNCE + LONGEST_ROUTE * ONE_WAITING;
    next.state |= select(0u, SCATTERED, is_wide) | select(0u, REFLECTED, !is_wide && !passes);
    next.route = select(path.route, SPACE << 16u, is_blurred);  // portals count only in a row

    // Russian roulette: end dim paths by chance, and make up for it in those that go on. A path
    // in glass or at a mirror may be about to find a lamp, and is spared.
    let is_in_glass = lit.bsdf.ior > 0.0 && passes == s.front;
    let worth = largest(next.throughput) * select(1.0, c.material.ior * c.material.ior, is_in_glass);
    let is_at_risk = count_of(next, ONE_BOUNCE) > SURE_BOUNCES && (is_blurred || worth < 0.01);
    let chance = select(1.0, min(sqrt(worth), 1.0), is_at_risk);
    next.throughput = select(vec3f(0.0), next.throughput / chance, u.w < chance || chance == 1.0);
    let origin = s.position + select(c.clearance, -c.clearance, passes);
    return Branch(Ray(origin, ENDLESS, direction, c.width), next);
}
