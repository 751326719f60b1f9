// Whitted's shade pass: light each hit from the lamps, and send a ray on along the mirror direction
// and another through the surface.

// Light that is down to this share is not followed further.
const FAINTEST = 0.0005;
const MOST_LAYERS = 64u;

@group(0) @binding(25) var outline_hits: texture_2d<u32>;
@group(0) @binding(26) var outline_places: texture_2d<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let ray = load_ray(id.x);
    let hit = load_hit(id.x);
    var path = load_path(id.x);
    var light: vec4f;
    var mirrored: Branch;
    var passed: Branch;

    let crossing = first_crossing(ray, hit.distance);
    if crossing.link != NOTHING {
        let crossed = cross_portal(crossing, ray, path);
        light = vec4f(crossed.haze, 0.0);
        passed = crossed.onward;
        passed.path.throughput *= crossed.kept;
    } else if hit.instance == NOTHING {
        light = vec4f(background(ray.direction), 0.0);
    } else {
        var c = interaction_of(ray, hit, f32(has(path, REFLECTED)));
        if HAS_OUTLINES && is_on_outline(id.x) {
            c.material.model = UNLIT;
            c.material.color = c.material.ink;
        }
        let m = c.material;
        if HAS_ABSORPTION && !c.surface.front {
            path.throughput *= exp(-m.absorption * METRES * hit.distance);
        }
        if m.model != EMISSIVE || !has(path, GLOSSY) {
            light = vec4f(m.opacity * emitted(m, c.surface), 0.0);
        }
        // After its last bounce a ray still sees what glows, but nothing that is only lit.
        let may_bounce = count_of(path, ONE_BOUNCE) < job.bounces;
        if may_bounce && takes_light(m) && m.opacity > 0.0 {
            let shares = ambient_share(m, c.surface) + mirrored_share(m, c.surface) * blurriness(m);
            light += vec4f(m.opacity * shares * ambient(c.surface.normal), 0.0);
            light += direct_light(c, path);
        }
        if HAS_BRANCHES {
            mirrored = mirrored_branch(c, path, may_bounce);
            passed = passed_branch(c, path, may_bounce);
        }
    }
    radiance[path.slot] += vec4f(path.throughput, 1.0) * light;
    if HAS_BRANCHES || LINK_COUNT > 0u {
        follow(mirrored, passed, path);
    }
    check_loops();
}

// Whether any ray of the ring that outline_rays.wgsl sent round this one met nothing.
fn is_on_outline(index: u32) -> bool {
    let first = fetch_bits(outline_places, index).x;
    var any_missed = false;
    for (var i = 0u; i < select(OUTLINE_RAYS, 0u, first == NOTHING); i++) {
        any_missed |= fetch_bits(outline_hits, first + i).y == NOTHING;
    }
    return any_missed;
}

// One normal of a rough surface, drawn from GGX with its longest tail cut off.
fn microfacet(c: SurfaceInteraction, path: Path) -> vec3f {
    if !(HAS_PBR || HAS_ROUGH_GLASS) {
        return c.surface.normal;
    }
    let u = sobol(path.own.y, seed_for(path, 0u));
    let slope = c.material.roughness * c.material.roughness * sqrt(0.9 * u.x / (1.0 - 0.9 * u.x));
    return unit(frame_around(c.surface.normal) * vec3f(slope * on_circle(u.y), 1.0));
}

fn mirrored_branch(c: SurfaceInteraction, path: Path, may_bounce: bool) -> Branch {
    let m = c.material;
    var onward = path;
    let share = m.opacity * (1.0 - blurriness(m)) * f32(may_bounce);
    onward.throughput *= share * mirrored_share(m, c.surface);
    onward.state = (path.state & (GLOSSY - 1u)) + ONE_BOUNCE + REFLECTED;
    onward.state += select(0u, GLOSSY, is_pbr(m) && m.roughness >= MIRROR_LIKE);
    let direction = mirror_direction(c.surface, microfacet(c, path));
    let ray = Ray(c.surface.position + c.clearance, ENDLESS, direction, c.width);
    return Branch(ray, onward);
}

fn passed_branch(c: SurfaceInteraction, path: Path, may_bounce: bool) -> Branch {
    let m = c.material;
    let s = c.surface;
    var onward = path;
    var direction = -s.view;
    if is_glass(m) {
        // Snell's law; then, as for mirrors, keep the ray on its own side of the true surface.
        let straight = refract(direction, s.normal, 1.0 / relative_ior(m, s));
        direction = refract(direction, microfacet(c, path), 1.0 / relative_ior(m, s));
        direction = select(direction, straight, all(direction == vec3f(0.0)));
        direction -= 2.0 * max(dot(direction, s.geometric), 0.0) * s.geometric;
        let tint = select(vec3f(1.0), m.color, s.front);
        let gets_through = may_bounce && any(direction != vec3f(0.0));
        onward.throughput *= tint * (1.0 - mirrored_share(m, s)) * f32(gets_through);
        onward.state += ONE_BOUNCE;
    } else {
        onward.throughput *= (1.0 - m.opacity) * f32(count_of(path, ONE_LAYER) < MOST_LAYERS);
        onward.state += ONE_LAYER;
    }
    return Branch(Ray(s.position - c.clearance, ENDLESS, direction, c.width), onward);
}

// Choose the slot's next ray. Of two, the fainter goes first and the other waits: each push then
// at least halves the light that is followed, so a stack of 11 reaches FAINTEST.
fn follow(a: Branch, b: Branch, path: Path) {
    var fainter = a;
    var next = b;
    if largest(a.path.throughput) > largest(b.path.throughput) {
        fainter = b;
        next = a;
    }
    var goes_on = largest(next.path.throughput) > FAINTEST;

    if STACK_DEPTH > 0u {
        let waiting = count_of(path, ONE_WAITING);
        let top = arrayLength(&branches) - 1u - (path.slot * STACK_DEPTH + waiting);
        if largest(fainter.path.throughput) > FAINTEST && waiting < STACK_DEPTH {
            branches[top] = next;
            next = fainter;
            next.path.state += ONE_WAITING;
        } else if !goes_on && waiting > 0u {
            next = branches[top + 1u];
            goes_on = true;
        }
    }
    if goes_on {
        send(next);
    }
}
