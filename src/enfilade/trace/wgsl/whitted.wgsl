// The shade pass of Turner Whitted's recursive ray tracer (1980).
//
// A hit is lit directly by the lights and by an ambient term. It then spawns up to two rays, one
// reflected and one transmitted, which makes a tree of rays. A shader cannot recurse, so each slot
// walks its tree depth first, with a stack: one ray is followed, and the other waits.

// #import shading/random
// #import trace/pixels
// #import trace/parking
// #import trace/portals
// #import trace/direct_light
// #import trace/spawn_ray
// #import trace/transparent_background

const FAINTEST = 0.0005;  // a ray with no more throughput than this is not followed

struct Children {
    reflected: Path,
    transmitted: Path,  // or, from an opaque surface, the reflection in its clear coat
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let slot = queued_ray(id.x);
    let path = load_path(slot, 0u);
    let children = shade(path, rays[slot].hit);
    if HAS_BRANCHES || PORTAL_COUNT > 0u {
        send(next_in_tree(children, path), 0u);
    }
    check_loops();
}

fn shade(arriving: Path, hit: Hit) -> Children {
    var path = arriving;
    path.is_on_outline = false;
    var children: Children;

    // If the ray entered a portal before its hit, go through that instead.
    let crossing = first_crossing(path.ray, hit.distance);
    if crossing.portal != NOTHING {
        let crossed = cross_portal(path, crossing);
        add_light(path, crossed.haze);
        children.transmitted = crossed.path;
        return children;
    }

    // If it hit nothing, it sees the background.
    if hit.instance == NOTHING {
        if path.is_reflected {
            add_light(path, reflected_background(path.ray.direction));
        } else {
            add_background(path, path.bounces == 0u && path.portal_level == 0.0);
        }
        return children;
    }

    // Find the surface and its material. On a toon outline, that is ink.
    var interaction = interaction_of(path.ray, hit, f32(path.is_reflected));
    if HAS_OUTLINES && arriving.is_on_outline {
        interaction.material.model = UNLIT;
        interaction.material.color = interaction.material.ink;
    }
    let material = interaction.material;
    let surface = interaction.surface;

    // A ray that hits a back face has been inside, and has lost what the material absorbs.
    if !surface.front {
        path.throughput *= beer_lambert(material.absorption, hit.distance);
    }

    // Add the light that the surface emits.
    if material.model != EMISSIVE || !path.skips_emitters {
        add_light(path, material.opacity * emitted(material, surface));
    }

    // Add ambient light, and queue shadow rays for the direct light. After its last bounce a ray
    // sees only what emits.
    if path.bounces < job.bounces && takes_light(material) && material.opacity > 0.0 {
        let direct = direct_lighting(interaction, path.throughput, path.slot, sample_index(path.slot), hit_seed(path));
        add_light(path, material.opacity * ambient_light(material, surface) + direct.radiance);
        count_shadow_rays(path, direct.shadow_rays);
    }

    // A shadow catcher dims the ray that goes on through it.
    if catches_shadows(interaction) && path.layers < MAX_LAYERS && max_component(path.throughput) > FAINTEST {
        count_shadow_rays(path, catch_shadows(interaction, path.slot, sample_index(path.slot), hit_seed(path)));
    }

    // Spawn a ray in the mirror direction, and one through the surface.
    if HAS_BRANCHES {
        children = Children(reflected_path(path, interaction), transmitted_path(path, interaction));
    }
    if HAS_CLEARCOAT && material.clearcoat > 0.0 {
        children = with_coat(children, path, interaction);
    }
    return children;
}

// For the picture's statistics, unless a transparent background needs that channel.
fn count_shadow_rays(path: Path, count: u32) {
    if !IS_TRANSPARENT {
        radiance[path.slot].w += f32(count);
    }
}

// The rougher a surface, the more of its reflection the ambient term stands in for, with no noise and
// no rays. It cannot if the sky is brighter than that term.
fn ambient_share(m: Material) -> f32 {
    return select(blurriness(m), 0.0, SKY_OUTSHINES_AMBIENT);
}

fn ambient_light(m: Material, s: Surface) -> vec3f {
    var light = diffuse_albedo(m, s) * ambient(s.normal);
    if is_pbr(m) {
        let lobe = base_reflection(m, s);
        light += ambient_share(m) * lobe.weight * ambient(lobe.direction);
    }
    return light;
}

fn hit_seed(path: Path) -> u32 {
    return pixel_seed(path.slot) + ((path.bounces + path.layers) << 16u);
}

fn random_pair(path: Path, purpose: u32) -> vec2f {
    return sobol(sample_index(path.slot), hash(hit_seed(path) + purpose));
}

// The normal of a smooth surface, or that of a random microfacet of a rough one (Cook et al., 1984).
fn scattering_normal(path: Path, frame: mat3x3f, alpha: vec2f) -> vec3f {
    if !(HAS_PBR || HAS_FROSTING) {
        return frame[2];
    }
    return frame * sample_truncated_ggx(alpha, random_pair(path, FOR_MICROFACET));
}

fn reflected_path(path: Path, interaction: SurfaceInteraction) -> Path {
    let m = interaction.material;
    let alpha = mix(vec2f(ggx_alpha(m.roughness)), vec2f(1.0), vec2f(m.anisotropy * m.anisotropy, 0.0));
    let normal = scattering_normal(path, specular_frame(m, interaction.surface.normal), alpha);
    let weight = (1.0 - ambient_share(m)) * specular_albedo(m, interaction.surface);
    return reflection(path, interaction, normal, weight, m.roughness);
}

fn reflection(path: Path, interaction: SurfaceInteraction, normal: vec3f, weight: vec3f, roughness: f32) -> Path {
    var next = path;
    next.ray = spawn_ray(interaction, mirror_direction(interaction.surface, normal), false);
    next.throughput *= weight * interaction.material.opacity * f32(path.bounces < job.bounces);
    next.bounces++;
    next.is_reflected = true;
    next.skips_emitters = is_pbr(interaction.material) && roughness >= MIRROR_LIKE;
    return next;
}

// A clear coat's reflection is a third ray. If there is a transmitted one, it shares the reflection's place.
fn with_coat(children: Children, path: Path, interaction: SurfaceInteraction) -> Children {
    let m = interaction.material;
    let normal = scattering_normal(path, orthonormal_basis(m.coat_normal), vec2f(ggx_alpha(m.clearcoat_roughness)));
    let coat = reflection(path, interaction, normal, coat_reflection(m, interaction.surface).weight, m.clearcoat_roughness);
    if is_ended(children.transmitted) {
        return Children(children.reflected, coat);
    }
    return Children(either(children.reflected, coat, random_pair(path, FOR_CHOICES).x), children.transmitted);
}

fn transmitted_path(path: Path, interaction: SurfaceInteraction) -> Path {
    // A partly transparent surface lets the ray go straight on.
    let m = interaction.material;
    var straight = path;
    straight.ray = spawn_ray(interaction, -interaction.surface.view, true);
    straight.throughput *= (1.0 - m.opacity) * f32(path.layers < MAX_LAYERS);
    straight.layers++;
    if is_glass(m) {
        return refracted_path(path, interaction);
    }
    if !HAS_TRANSMISSION || m.transmission == 0.0 {
        return straight;
    }

    // So does a smooth, thin wall, which tints it.
    if !is_solid(m) && !is_frosted(m) {
        straight.throughput = path.throughput * shadow_transmittance(m, interaction.surface) * f32(path.layers < MAX_LAYERS);
        return straight;
    }
    var refracted = refracted_path(path, interaction);
    refracted.throughput *= m.opacity;
    return either(straight, refracted, random_pair(path, FOR_CHOICES).y);
}

fn refracted_path(path: Path, interaction: SurfaceInteraction) -> Path {
    let m = interaction.material;
    let s = interaction.surface;
    let normal = scattering_normal(path, orthonormal_basis(s.normal), vec2f(ggx_alpha(transmission_roughness(m))));

    // A solid bends the ray by Snell's law. `refract` gives zero for total internal reflection; if only the
    // microfacet is to blame for that, the surface's own normal is used.
    let eta = 1.0 / relative_ior(m, s);
    var direction = refract(-s.view, normal, eta);
    if all(direction == vec3f(0.0)) {
        direction = refract(-s.view, s.normal, eta);
    }
    // A frosted wall scatters it as a reflection that is mirrored to the other side.
    if !is_solid(m) {
        direction = reflect(reflect(-s.view, normal), s.normal);
    }
    // A shading normal can leave the ray on the wrong side of the true surface. Mirror it back.
    direction -= 2.0 * max(dot(direction, s.geometric), 0.0) * s.geometric;

    // It carries what is not reflected.
    var next = path;
    next.ray = spawn_ray(interaction, direction, true);
    next.throughput *= transmitted_fraction(m, s) * f32(path.bounces < job.bounces && any(direction != vec3f(0.0)));
    next.bounces++;
    return next;
}

// One of two rays, chosen at random by their throughputs, and brightened to stand for both.
fn either(a: Path, b: Path, u: f32) -> Path {
    let share = max_component(a.throughput) / max(max_component(a.throughput) + max_component(b.throughput), 1e-30);
    var chosen = a;
    if u >= share {
        chosen = b;
    }
    chosen.throughput /= select(share, 1.0 - share, u >= share);
    return chosen;
}

// The slot's next ray. Of two children the fainter goes first, and the brighter waits on the stack.
// Each push then at least halves the throughput that is followed, so 11 levels reach FAINTEST.
fn next_in_tree(children: Children, parent: Path) -> Path {
    var fainter = children.reflected;
    var brighter = children.transmitted;
    if max_component(fainter.throughput) > max_component(brighter.throughput) {
        fainter = children.transmitted;
        brighter = children.reflected;
    }

    // With two children, push one and follow the other.
    if max_component(fainter.throughput) > FAINTEST && parent.stack_size < STACK_DEPTH {
        store_path(brighter, parent.stack_size + 1u);
        fainter.stack_size++;
        return fainter;
    }
    // With one, follow it.
    if max_component(brighter.throughput) > FAINTEST {
        return brighter;
    }
    // With none, pop the stack.
    if STACK_DEPTH > 0u && parent.stack_size > 0u {
        return load_path(parent.slot, parent.stack_size);
    }
    return ended(parent);
}
