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

const FAINTEST = 0.0005;  // a ray with no more throughput than this is not followed

struct Children {
    reflected: Path,
    transmitted: Path,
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
        add_light(path, background(path.ray.direction));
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
        let albedo = diffuse_albedo(material, surface) + specular_albedo(material, surface) * blurriness(material);
        let direct = direct_lighting(interaction, path.throughput, path.slot, sample_index(path.slot), hit_seed(path));
        add_light(path, material.opacity * albedo * ambient(surface.normal) + direct.radiance);
        radiance[path.slot].w += f32(direct.shadow_rays);  // for the picture's statistics
    }

    // Spawn a ray in the mirror direction, and one through the surface.
    if HAS_BRANCHES {
        children = Children(reflected_path(path, interaction), transmitted_path(path, interaction));
    }
    return children;
}

fn hit_seed(path: Path) -> u32 {
    return pixel_seed(path.slot) + ((path.bounces + path.layers) << 16u);
}

// The normal of a smooth surface, or that of a random microfacet of a rough one (Cook et al., 1984).
fn scattering_normal(path: Path, interaction: SurfaceInteraction) -> vec3f {
    if !(HAS_PBR || HAS_ROUGH_GLASS) {
        return interaction.surface.normal;
    }
    let u = sobol(sample_index(path.slot), hash(hit_seed(path) + FOR_MICROFACET));
    let microfacet = sample_truncated_ggx(ggx_alpha(interaction.material.roughness), u);
    return orthonormal_basis(interaction.surface.normal) * microfacet;
}

fn reflected_path(path: Path, interaction: SurfaceInteraction) -> Path {
    let material = interaction.material;
    let direction = mirror_direction(interaction.surface, scattering_normal(path, interaction));
    // The rougher the surface, the more of its reflection the ambient term has stood in for.
    let weight = material.opacity * (1.0 - blurriness(material)) * f32(path.bounces < job.bounces);

    var next = path;
    next.ray = spawn_ray(interaction, direction, false);
    next.throughput *= weight * specular_albedo(material, interaction.surface);
    next.bounces++;
    next.is_reflected = true;
    next.skips_emitters = is_pbr(material) && material.roughness >= MIRROR_LIKE;
    return next;
}

fn transmitted_path(path: Path, interaction: SurfaceInteraction) -> Path {
    let material = interaction.material;
    let surface = interaction.surface;
    var next = path;

    // A partly transparent surface lets the ray go straight on.
    if !is_glass(material) {
        next.ray = spawn_ray(interaction, -surface.view, true);
        next.throughput *= (1.0 - material.opacity) * f32(path.layers < MAX_LAYERS);
        next.layers++;
        return next;
    }

    // Glass bends it by Snell's law. `refract` gives zero for total internal reflection; if only the
    // microfacet is to blame for that, the surface's own normal is used.
    let eta = 1.0 / relative_ior(material, surface);
    var direction = refract(-surface.view, scattering_normal(path, interaction), eta);
    if all(direction == vec3f(0.0)) {
        direction = refract(-surface.view, surface.normal, eta);
    }
    // A shading normal can leave the ray on the wrong side of the true surface. Mirror it back.
    direction -= 2.0 * max(dot(direction, surface.geometric), 0.0) * surface.geometric;

    // It carries what Fresnel's equations do not reflect.
    let gets_through = path.bounces < job.bounces && any(direction != vec3f(0.0));
    next.ray = spawn_ray(interaction, direction, true);
    next.throughput *= glass_tint(material, surface) * (1.0 - specular_albedo(material, surface)) * f32(gets_through);
    next.bounces++;
    return next;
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
