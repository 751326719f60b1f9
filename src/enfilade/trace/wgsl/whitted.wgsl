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
// #import trace/secondary_rays
// #import trace/media
// #import trace/fog
// #import trace/light_terms
// #import trace/transparent_background

const FAINTEST = 0.0005;  // a ray with no more throughput than this is not followed

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let slot = queued_ray(id.x);
    let path = load_path(slot, 0u);
    record_ray(path);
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

    // Pass through any fog. If the ray entered a portal before its hit, go through that instead.
    let crossing = first_crossing(path.ray, hit.distance);
    path = through_fog(path, crossing, hit);
    if crossing.portal != NOTHING {
        path.throughput *= medium_transmittance(path.media, crossing.distance);
        let crossed = cross_portal(path, crossing);
        record_portal(path, crossing);
        add_term(PORTAL_HAZE, path, crossed.haze);
        children.transmitted = crossed.path;
        return children;
    }

    // If it hit nothing, it sees the background.
    if hit.instance == NOTHING {
        path.throughput *= medium_transmittance(path.media, hit.distance);
        if path.has_diffuse_bounce {  // the sky's lamps were counted as highlights
            add_term(BACKGROUND_LIGHT, path, reflected_background(path.ray.direction));
        } else if path.is_reflected {
            add_term(BACKGROUND_LIGHT, path, sharp_background(path.ray.direction));
        } else {
            add_background(path, path.bounces == 0u && path.portal_level == 0.0);
        }
        return children;
    }

    // Find the surface and its material, and lose what the medium on the way absorbs.
    var interaction = interaction_of(path.ray, hit, f32(path.is_reflected));
    let boundary = boundary_at(interaction, hit, path.media);
    interaction.material = boundary.material;
    path.throughput *= boundary.transmittance;
    path.media = boundary.here;

    // On a toon outline, the material is ink.
    if HAS_OUTLINES && arriving.is_on_outline {
        interaction.material.model = UNLIT;
        interaction.material.color = interaction.material.ink;
    }
    let material = interaction.material;
    let surface = interaction.surface;
    let sample = sample_index(path.slot);
    record_surface(path, hit, interaction);

    // Add the light that the surface emits.
    if material.model != EMISSIVE || !path.skips_emitters || (HAS_BAKED_LIGHT && is_baked(hit.instance)) {
        add_term(EMITTED_LIGHT, path, material.opacity * emitted(material, surface));
    }

    // Add ambient light, and queue shadow rays for the direct light. After its last bounce a ray
    // sees only what emits.
    if path.bounces < job.bounces && takes_light(material) && material.opacity > 0.0 {
        least_sky_lamp_radius = select(0.0, 0.3, path.skips_emitters);
        add_term(AMBIENT_LIGHT, path, material.opacity * ambient_light(material, surface));
        let direct = direct_lighting(interaction, path.throughput, path.slot, sample, hit_seed(path));
        add_light(path, direct.radiance);
        count_shadow_rays(path, direct.shadow_rays);
    }

    // A shadow catcher dims the ray that goes on through it.
    let goes_on = path.layers < MAX_LAYERS && max_component(path.throughput) > FAINTEST;
    if catches_shadows(interaction) && goes_on {
        count_shadow_rays(path, catch_shadows(interaction, path.slot, sample, hit_seed(path)));
    }

    // Spawn a ray in the mirror direction, and one through the surface.
    if HAS_BRANCHES {
        children = Children(reflected_path(path, interaction), transmitted_path(path, interaction, boundary.beyond));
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
    var light = diffuse_albedo(m, s) * diffuse_irradiance(s);
    if is_pbr(m) && ambient_share(m) > 0.0 {
        let lobe = base_reflection(m, s);
        light += ambient_share(m) * lobe.weight * baked_irradiance(s, lobe.direction);
    }
    return light;
}

fn hit_seed(path: Path) -> u32 {
    return pixel_seed(path.slot) + ((path.bounces + path.layers) << 16u);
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
