// The path tracer's shade pass (James Kajiya, 1986).
//
// The light that leaves a surface is what it emits, plus an integral over all the light that arrives.
// A path estimates that integral from one random direction at each bounce. `extend_path` is the body
// of that loop: it gets a path and what its ray hit, adds the light found there to the path's slot,
// and returns the path with its next ray.
//
// Small lights are rarely hit by chance, so each bounce also samples a light directly, which is
// called next-event estimation. An emitter or the sky can then be found in two ways. Each is weighted
// by how likely it was to find it: multiple importance sampling, or MIS (Veach and Guibas, 1995).

// #import shading/random
// #import trace/pixels
// #import trace/parking
// #import trace/portals
// #import trace/bsdf
// #import trace/next_event
// #import trace/light_connection
// #import trace/spawn_ray
// #import trace/media
// #import trace/fog
// #import trace/light_terms
// #import trace/path_shadow_catcher
// #import trace/transparent_background
// #import trace/path_features

const SURE_BOUNCES = 3u;  // after these, Russian roulette may end a path
const MAX_PATH_LAYERS = 250u;  // see-through surfaces crossed in all its bounces; it must fit a byte
const WIDE_LOBE_PDF = 3.0;  // a bounce with a lower pdf than this counts as diffuse
const FOR_CATCHER = 6u;  // added to a bounce's seed, as `random_numbers` adds other even numbers

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queue.count {
        return;
    }
    let slot = queued_ray(id.x);
    let path = extend_path(load_path(slot, 0u), rays[slot].hit);
    if has_portal_shadow_ray(slot) {
        store_path(path, 0u);  // that ray sends it on when it is done
    } else {
        send(path, 0u);
    }
    check_loops();
}

fn extend_path(setting_out: Path, hit: Hit) -> Path {
    // When light is being baked, a path starts at a point that is to be lit; see irradiance_meter.wgsl.
    if IS_METER && setting_out.bounces == 0u {
        return leave_meter(setting_out);
    }
    record_ray(setting_out);

    // Pass through any fog. If the ray entered a portal before its hit, go through that instead.
    let crossing = first_crossing(setting_out.ray, hit.distance);
    let arriving = through_fog(setting_out, crossing, hit);
    if crossing.portal != NOTHING {
        let left = medium_transmittance(arriving.media, crossing.distance);
        return through_portal(travel(arriving, crossing.distance, left), crossing);
    }

    // If it hit nothing, add the light of the sky, and end the path.
    if hit.instance == NOTHING {
        add_sky(travel(arriving, hit.distance, medium_transmittance(arriving.media, hit.distance)));
        return ended(arriving);
    }

    // Find the surface and its material, and lose what the medium on the way absorbs.
    var interaction = interaction_of(arriving.ray, hit, f32(arriving.is_reflected));
    let boundary = boundary_at(interaction, hit, arriving.media);
    let material = boundary.material;
    interaction.material = material;
    var path = travel(arriving, hit.distance * depth_bias_factor(hit.instance), boundary.transmittance);
    path.media = boundary.here;
    let u = random_numbers(path);
    record_surface(path, hit, interaction);

    // A shadow catcher dims what is seen through it. It is not there to light anything, or to shade it.
    if catches_shadows(interaction) && !path.has_diffuse_bounce && path.layers < MAX_PATH_LAYERS {
        catch_shadows(path, interaction);
        note_shadow_catcher(path);
    }

    // A partly transparent surface is there for only that fraction of the rays.
    if u.opacity >= material.opacity {
        return through_surface(path, interaction);
    }

    // Add the light that the surface emits, weighted against having sampled it directly.
    let weight = emission_weight(path, interaction, hit.instance);
    add_term(EMITTED_LIGHT, path, emitted(material, interaction.surface) * weight);
    note_light_so_far(path);
    let may_bounce = path.bounces < job.bounces;
    if !may_bounce && !HAS_TRANSMISSION {
        return ended(path);
    }

    // Sample one light, and queue a shadow ray to it. A mirror would reflect none of it our way.
    let vertex = path_vertex(interaction);
    if IS_METER && may_bounce && final_gather(path, vertex, u.light) {
        return ended(path);
    }
    if CANDIDATE_COUNT > 0u && may_bounce && !is_delta(vertex.bsdf) {
        connect_to_light(path, vertex, u.light);
    }

    // Add the light that lamps send by way of mirrors and lenses, which no path can find.
    if HAS_PHOTONS && may_bounce && receives_photons(vertex.bsdf) {
        add_term(CAUSTIC_LIGHT, path, caustic_light(path, vertex, u.light.z));
    }

    // Sample the BSDF for the next direction, and multiply the throughput by BSDF × cosine / pdf.
    let sample = sample_bsdf(vertex.bsdf, vertex.wo, u.bsdf);
    note_surface(path, vertex, sample);
    if goes_straight_through(material, sample) {
        path.throughput *= sample.value;
        return through_surface(path, interaction);
    }
    path = bounce(path, vertex, sample);
    path.media = select(boundary.here, boundary.beyond, sample.direction.z < 0.0);
    path = noting_caustics(path, vertex, sample, hit.instance);
    path.throughput *= f32(may_bounce);

    // End dim paths at random, and make up for them in those that survive.
    return russian_roulette(path, vertex, sample, u.roulette);
}

// The uniform random numbers that one bounce needs, each in [0, 1).
struct RandomNumbers {
    light: vec3f,
    bsdf: vec3f,
    opacity: f32,
    roulette: f32,
}

fn random_numbers(path: Path) -> RandomNumbers {
    // Every pixel and depth has sequences of its own, which the pixel's samples step through.
    let index = sample_index(path.slot);
    let seed = bounce_seed(path);
    let choices = sobol(index, seed);
    let light = vec3f(sobol(index, seed + 2u), choices.x);
    let bsdf = vec3f(sobol(index, seed + 4u), choices.y);
    let rest = select(unpack2x16unorm(hash(seed + index)) * 0.99999, sobol(index, seed + 8u), HAS_OPACITY);
    return RandomNumbers(light, bsdf, rest.x, rest.y);
}

fn bounce_seed(path: Path) -> u32 {
    return hash(pixel_seed(path.slot) + 8u * path.bounces + 2048u * path.layers);
}

// The power heuristic: the MIS weight of a direction that the BSDF was sampled for. Had a light been
// sampled for it, its weight would be the rest of 1.
fn mis_weight(bsdf_pdf: f32, light_pdf: f32) -> f32 {
    let ratio = light_pdf / bsdf_pdf;
    return select(1.0, 1.0 / (1.0 + ratio * ratio), bsdf_pdf > 0.0 && light_pdf > 0.0);
}

fn emission_weight(path: Path, interaction: SurfaceInteraction, instance: u32) -> f32 {
    if !HAS_EMITTERS || interaction.material.model != EMISSIVE {
        return 1.0;  // light sampling never chooses it
    }
    if meter_skips(path, instance) {
        return 0.0;
    }
    let surface = interaction.surface;
    let last_bounce = surface.position + path.bounce_distance * surface.view;
    let light_pdf = emitter_hit_pdf(
        instance, last_bounce, -surface.view, path.bounce_distance, surface.geometric, path.has_crossed_portal,
    );
    return mis_weight(path.bsdf_pdf, light_pdf);
}

fn add_sky(path: Path) {
    let direction = path.ray.direction;
    if path.has_diffuse_bounce || path.is_reflected || path.bsdf_pdf > 0.0 {
        let light_pdf = select(0.0, sky_hit_pdf(direction), HAS_SKIES);
        let light = select(sky_light(direction), sky_without_photons(direction), HAS_PHOTONS && path.is_caustic);
        add_term(BACKGROUND_LIGHT, path, light * mis_weight(path.bsdf_pdf, light_pdf));
        note_sky(path, sky_light(direction));
    } else {
        add_background(path, path.bounces == 0u && !path.has_crossed_portal);
        note_sky(path, background(direction));
    }
}

// The path after its ray has gone some way through an absorbing medium.
fn travel(path: Path, distance: f32, transmittance: vec3f) -> Path {
    var next = path;
    next.throughput *= transmittance;
    next.bounce_distance += distance;
    note_distance(path, distance);
    return next;
}

fn through_portal(path: Path, crossing: Crossing) -> Path {
    let crossed = cross_portal(path, crossing);
    record_portal(path, crossing);
    add_term(PORTAL_HAZE, path, crossed.haze);
    var next = crossed.path;
    next.has_crossed_portal = true;
    next.follows_receiver = false;
    next.is_caustic = false;
    if path.portals_left > 0u {
        next.portals_left--;
    } else {
        next.bsdf_pdf = 0.0;  // lights were not sampled this deep, so this ray gets the whole weight
    }
    return next;
}

// A smooth, thin wall does not bend a ray, so shadow rays cross it too, and it does not count as a bounce.
fn goes_straight_through(material: Material, sample: BsdfSample) -> bool {
    return HAS_TRANSMISSION && !is_solid(material) && sample.pdf == 0.0 && sample.direction.z < 0.0;
}

fn through_surface(path: Path, interaction: SurfaceInteraction) -> Path {
    var next = path;
    next.ray = spawn_ray(interaction, path.ray.direction, true);
    next.ray.width *= select(1.0, -1.0, is_stopped_by_all(path.ray));
    next.throughput *= f32(path.layers < MAX_PATH_LAYERS);
    next.layers++;
    return next;
}

// A hit, with its BSDF and the shading frame in which that is evaluated.
struct PathVertex {
    interaction: SurfaceInteraction,
    bsdf: Bsdf,
    frame: mat3x3f,  // its z is the shading normal
    wo: vec3f,       // towards the viewer, in that frame
}

fn path_vertex(interaction: SurfaceInteraction) -> PathVertex {
    var surface = interaction.surface;
    surface.normal = facing(surface.normal, surface.view);
    let frame = specular_frame(interaction.material, surface.normal);
    let bsdf = bsdf_of(interaction.material, surface, frame);
    return PathVertex(interaction, bsdf, frame, surface.view * frame);
}

fn bounce(path: Path, vertex: PathVertex, sample: BsdfSample) -> Path {
    let surface = vertex.interaction.surface;
    let is_transmitted = sample.direction.z < 0.0;
    var next = path;
    next.throughput *= sample.value;
    next.bsdf_pdf = sample.pdf;

    // A shading normal can send the ray to the wrong side of the true surface. Mirror it back.
    var direction = normalize(vertex.frame * sample.direction);
    if (dot(direction, surface.geometric) < 0.0) != is_transmitted {
        direction = reflect(direction, surface.geometric);
        next.bsdf_pdf = 0.0;
    }
    next.ray = spawn_ray(vertex.interaction, direction, is_transmitted);
    // What stops a sample of a light must stop this ray too: so it `is_stopped_by_all`.
    next.ray.width *= select(1.0, -1.0, sample.pdf > 0.0);

    // Note what later hits must know about this bounce.
    let is_diffuse = sample.pdf > 0.0 && sample.pdf < WIDE_LOBE_PDF;
    next.bounces++;
    next.bounce_distance = 0.0;
    next.has_diffuse_bounce |= is_diffuse;
    next.is_reflected |= !is_diffuse && !is_transmitted;
    next.has_crossed_portal = false;
    next.portals_left = LONGEST_ROUTE;
    next.portal_level *= f32(sample.pdf == 0.0);  // only a sharp image of portals fades with depth
    return next;
}

// Russian roulette (Arvo and Kirk, 1990). Dividing by the chance of survival keeps the mean right.
fn russian_roulette(path: Path, vertex: PathVertex, sample: BsdfSample, u: f32) -> Path {
    // Refraction into glass scales the throughput by 1 / ior², which comes back on the way out.
    let m = vertex.interaction.material;
    let is_in_glass = is_solid(m) && (sample.direction.z < 0.0) == vertex.interaction.surface.front;
    let importance = max_component(path.throughput) * select(1.0, m.ior * m.ior, is_in_glass);

    // After a mirror or a lens the path may be about to find a light, so only a very dim one plays.
    let plays = path.bounces > SURE_BOUNCES && (sample.pdf > 0.0 || importance < 0.01);
    let survival = select(1.0, min(sqrt(importance), 1.0), plays);
    var next = path;
    next.throughput = select(vec3f(0.0), path.throughput / survival, u < survival);
    return next;
}
