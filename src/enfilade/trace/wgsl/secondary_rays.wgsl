// The rays that Whitted's tracer sends on from a hit: the reflection, the transmission, and a clear coat's
// reflection. Each is a copy of the path that arrived, with a new ray and a smaller throughput.

// #import trace/spawn_ray

struct Children {
    reflected: Path,
    transmitted: Path,  // or, from an opaque surface, the reflection in its clear coat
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

fn reflection(path: Path, hit: SurfaceInteraction, normal: vec3f, weight: vec3f, roughness: f32) -> Path {
    var next = path;
    next.ray = spawn_ray(hit, mirror_direction(hit.surface, normal), false);
    next.throughput *= weight * hit.material.opacity * f32(path.bounces < job.bounces);
    next.bounces++;
    next.is_reflected = true;
    next.skips_emitters = is_pbr(hit.material) && roughness >= MIRROR_LIKE;
    next.has_diffuse_bounce |= is_blurred(roughness);
    return next;
}

// A clear coat's reflection is a third ray. If there is a transmitted one, it shares the reflection's place.
fn with_coat(children: Children, path: Path, interaction: SurfaceInteraction) -> Children {
    let m = interaction.material;
    let lobe = coat_reflection(m, interaction.surface);
    let normal = scattering_normal(path, orthonormal_basis(m.coat_normal), vec2f(ggx_alpha(lobe.roughness)));
    let coat = reflection(path, interaction, normal, lobe.weight, lobe.roughness);
    if is_ended(children.transmitted) {
        return Children(children.reflected, coat);
    }
    return Children(either(children.reflected, coat, random_pair(path, FOR_CHOICES).x), children.transmitted);
}

// `beyond` is the media that it will be in if it is refracted.
fn transmitted_path(path: Path, interaction: SurfaceInteraction, beyond: vec3u) -> Path {
    let m = interaction.material;
    if is_glass(m) {
        return refracted_path(path, interaction, beyond);
    }

    // A partly transparent surface lets the ray go straight on. So does a smooth, thin wall, which tints it.
    var straight = path;
    straight.ray = spawn_ray(interaction, -interaction.surface.view, true);
    straight.throughput *= f32(path.layers < MAX_LAYERS);
    straight.layers++;
    if !HAS_TRANSMISSION || m.transmission == 0.0 || !(is_solid(m) || is_frosted(m)) {
        straight.throughput *= shadow_transmittance(m, interaction.surface);
        return straight;
    }

    // Otherwise it bends the ray, where it is there at all.
    straight.throughput *= 1.0 - m.opacity;
    var refracted = refracted_path(path, interaction, beyond);
    refracted.throughput *= m.opacity;
    return either(straight, refracted, random_pair(path, FOR_CHOICES).y);
}

fn refracted_path(path: Path, interaction: SurfaceInteraction, beyond: vec3u) -> Path {
    let m = interaction.material;
    let s = interaction.surface;
    let alpha = ggx_alpha(transmission_roughness(m));
    let normal = scattering_normal(path, orthonormal_basis(s.normal), vec2f(alpha));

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
    let gets_through = path.bounces < job.bounces && any(direction != vec3f(0.0));
    next.throughput *= transmitted_fraction(m, s) * f32(gets_through);
    next.media = beyond;
    next.has_diffuse_bounce |= is_frosted(m) && is_blurred(transmission_roughness(m));
    next.bounces++;
    return next;
}

// One of two rays, chosen at random by their throughputs, and brightened to stand for both.
fn either(a: Path, b: Path, u: f32) -> Path {
    let total = max_component(a.throughput) + max_component(b.throughput);
    let share = max_component(a.throughput) / max(total, 1e-30);
    var chosen = a;
    if u >= share {
        chosen = b;
    }
    chosen.throughput /= select(share, 1.0 - share, u >= share);
    return chosen;
}
