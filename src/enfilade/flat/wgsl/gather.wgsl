// `gather` is path tracing in the plane. A pixel's value is the mean radiance over its points and all
// directions, (1 / 2π) ∫ L(x, θ) dθ. Each thread estimates that for one pixel by Monte Carlo
// integration: it follows paths from the pixel out to the lights, and adds them to `sums`.
// #import flat/pixel_sampling
// #import flat/unhidden

// The radiance that arrives at the origin of a ray, along it: pbrt's `Li`.
fn incident_radiance(start: PathState, pixel: u32, index: u32, seed: u32) -> vec3f {
    var path = start;
    var radiance = vec3f(0.0);
    var lossless = lossless_run_from(path.ray.origin);
    let u_long_path = long_path_sample(pixel, index);
    for (var bounce = 0u; ; bounce++) {
        // Find the next surface, and absorb light on the way to it.
        let surface = intersect(path, 0.0);
        if HAS_BOUNCES && has_driver_stopped(bounce) {
            break;
        }
        lossless = extend_lossless_run(lossless, path, surface, bounce);
        path.throughput *= transmittance(path.medium, surface.t);

        // Add the light that the surface emits, or the ambient light if the ray has escaped.
        radiance += long_path_weight(bounce) * path.throughput * emitted_radiance(surface);
        if !HAS_BOUNCES {
            break;
        }

        // Sample the BSDF for the next direction; at a diffuse surface, sample the lights as well.
        let u = bounce_sample(index, seed, bounce);
        let scattered = leave_surface(path, surface, u, false);
        path = scattered.path;
        if HAS_EMITTERS && scattered.is_diffuse {
            path = mix_in_light_sampling(path, surface.at.normal, u.light);
        }

        // Play Russian roulette, with faint paths and with very long ones.
        path.throughput = russian_roulette(path.throughput, bounce, u.roulette);
        let has_lost = max_component(path.throughput) <= 0.0 || u_long_path * long_path_weight(bounce + 1u) >= 1.0;
        if surface.t == UNBOUNDED || has_lost || is_too_long(lossless, bounce) {
            break;
        }
    }
    return radiance;
}

// A surface emits outwards only.
fn emitted_radiance(surface: SurfaceInteraction) -> vec3f {
    let has_escaped = surface.t == UNBOUNDED;
    let is_outside = surface.primitive != NONE && surface.primitive == surface.next_medium;
    let spectrum = select(primitive_row(surface.primitive, EMISSION), fetch(table, AMBIENT_ROW), has_escaped);
    return sampled_emission(spectrum) * f32(is_outside || has_escaped);
}

// Multiple importance sampling with one sample (Veach and Guibas, 1995). Half of the rays that leave a
// diffuse surface are aimed at a target instead, so that small lights are found. By the balance
// heuristic either sort is divided by the mean of the two pdfs.
fn mix_in_light_sampling(scattered: PathState, normal: vec2f, u: vec2f) -> PathState {
    var path = scattered;
    let targets = targets_from(path.ray.origin);
    let chosen = choose_target(targets, u.x);
    let is_aimed = u.y < 0.5;
    path.ray.direction = select(path.ray.direction, sample_direction_to(chosen, path.ray.origin), is_aimed);
    let bsdf_pdf = 0.5 * max(dot(path.ray.direction, normal), 0.0);
    let light_pdf = target_pdf(targets, path.ray, select(NONE, chosen.index, is_aimed), false);
    path.throughput *= 2.0 * bsdf_pdf / max(bsdf_pdf + light_pdf, 1e-20);
    return path;
}

// It is an error if the driver runs out of loop iterations, unless the path was a very long one.
fn has_driver_stopped(bounce: u32) -> bool {
    let has_stopped = are_loops_cut();
    if has_stopped && bounce <= TRAPPED_BOUNCES {
        status.were_loops_cut = 1u;
    }
    return has_stopped;
}

// One estimate of a pixel's mean radiance, outside opaque primitives.
fn estimate_pixel(pixel: u32, targets: TargetDistribution, is_exposed: bool, index: u32, seed: u32) -> vec3f {
    // Sample a wavelength, a point of the pixel, and a direction towards one of the targets.
    let u = pixel_sample(index, seed);
    if IS_SPECTRAL {
        sample_wavelength(u.wavelength);
    }
    let point = point_in_pixel(pixel, u.position);
    let chosen = choose_target(targets, u.direction);
    let ray = Ray(point, sample_direction_to(chosen, point));
    let weight = select(0.0, 1.0 / (TAU * target_pdf(targets, ray, chosen.index, false)), TARGET_COUNT > 0u);

    // Trace the path. One from inside an opaque primitive is sent where it meets nothing, and ignored.
    let medium = medium_at(point);
    let origin = select(point, 4.0 * scene_size().far * ray.direction, is_opaque(medium));
    let radiance = incident_radiance(PathState(Ray(origin, ray.direction), vec3f(1.0), medium), pixel, index, seed);

    // An exposed pixel is given the ambient light, and the path tells only how much it differs from that.
    let baseline = sampled_emission(fetch(table, AMBIENT_ROW)) * f32(is_exposed);
    let estimate = untraced_ambient_light(is_exposed, point, u.direction) + weight * to_rgb(radiance - baseline, wavelength);
    return select(estimate, vec3f(0.0), is_opaque(medium));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    var sum = sums[id.x];
    let pixel = pixels[id.x];
    let seed = pixel_seed(id.x);
    let targets = targets_from(point_in_pixel(id.x, vec2f(0.5)));
    for (var n = 1u; ; n++) {
        let radiance = estimate_pixel(id.x, targets, !HAS_AMBIENT || pixel.kind == EXPOSED, u32(sum.w), seed);
        sum += vec4f(pixel.fill + unhidden_fraction(id.x) * radiance, 1.0);
        if n == SAMPLES_AT_ONCE {
            break;
        }
    }
    sums[id.x] = sum;
    if !HAS_BOUNCES {
        report_cut_loops();
    }
}
