// Connecting a path to a light. next_event.wgsl chooses the light; this works out what it would add
// to the pixel, and sends that as the payload of a shadow ray, through portals if need be.

// #import trace/shadow_queue
// #import trace/parking
// #import trace/light_terms

// A lamp's highlight, found after a diffuse bounce, would be a lone bright speck: a firefly. So such
// a surface is made at least this rough, which is called path regularisation.
const REGULARISED_ALPHA = 0.3;
const REGULARISED_GLASS_ALPHA = 0.12;
const SUN_PDF = 10.0;  // for each steradian: a part of the sky that is sampled so densely is small and bright

fn connect_to_light(path: Path, vertex: PathVertex, u: vec3f) {
    // Choose a light. Frosted glass takes it from both sides.
    let interaction = vertex.interaction;
    let normal = vertex.frame[2] * f32(!transmits_widely(vertex.bsdf));
    let light = sample_light(interaction.surface.position + interaction.error_offset, normal, u);
    let is_lamp = HAS_LAMPS && light.kind == LAMP;
    record_source(LAMP_LIGHT + light.kind, NOTHING);

    // Evaluate the BSDF for its direction.
    var bsdf = vertex.bsdf;
    if is_lamp && path.has_diffuse_bounce {
        bsdf = regularised(bsdf);
    }
    let wi = light.direction * vertex.frame;
    let scattered = evaluate_bsdf(bsdf, vertex.wo, wi);
    var contribution = light.light * scattered.value;

    // No bounced ray can hit a lamp. Other lights are weighted against that, and as for a bounced ray
    // they must be on the same side of the true surface as of the shading normal. But a panorama's sun is
    // so seldom hit, and its shadows so sharp, that it is spared that test as a lamp is.
    let is_sky_sun = HAS_SKIES && light.kind == SKY && light.pdf > SUN_PDF;
    if !is_lamp {
        let sides_agree = (dot(light.direction, interaction.surface.geometric) > 0.0) == (wi.z > 0.0);
        let bounce_weight = select(mis_weight(scattered.pdf, light.pdf), 0.0, is_gathering);  // which has none
        contribution *= (1.0 - bounce_weight) * f32(sides_agree || is_sky_sun);
    }

    // Make the shadow ray. Theirs start above a mesh's flat faces, or they would shadow each other.
    var ray = spawn_ray(interaction, light.direction, wi.z <= 0.0);
    ray.origin += select(vec3f(0.0), interaction.terminator_offset, (is_lamp || is_sky_sun) && wi.z > 0.0);
    ray.t_max = light.distance;
    if HAS_PATTERNED_EMITTERS && light.instance != NOTHING {
        contribution *= emitted_along(light, &ray);
    }
    if !is_lamp {
        ray.width = -ray.width;  // so that it `is_stopped_by_all`
        // It must stop well short if it was aimed from the surface's other side, or through portals.
        ray.t_max *= select(0.998, 1.0, wi.z > 0.0 && light.route == 0u);
    }

    // Send it: through portals, or within this space. A lamp that casts no shadows needs none. An opening
    // hides the lights of this space that are behind it.
    if ROUTE_COUNT > 1u && light.route > 0u {
        queue_portal_shadow_ray(path, ray, contribution, light);
    } else if !light.needs_ray {
        add_term(LAMP_LIGHT, path, contribution);
    } else if max_component(contribution) > 0.0 && first_crossing(ray, ray.t_max).portal == NOTHING {
        if HAS_SKIES && light.kind == SKY {
            contribution *= sky_light(light.direction);
        }
        let entry = reserve_shadow_rays();
        write_shadow_ray(entry, ray, path.throughput * contribution, path.slot);
        if HAS_SHADOW_CATCHER {
            write_no_shadow_rays(entry + 1u, entry + job.rays_per_hit, path.slot);
        }
    }
}

fn regularised(given: Bsdf) -> Bsdf {
    var b = given;
    b.specular.alpha = max(b.specular.alpha, vec2f(REGULARISED_ALPHA));
    b.coat.alpha = max(b.coat.alpha, vec2f(REGULARISED_ALPHA));
    b.dielectric.alpha = max(b.dielectric.alpha, REGULARISED_GLASS_ALPHA * sign(b.dielectric.alpha));
    b.thin_wall.alpha = max(b.thin_wall.alpha, REGULARISED_GLASS_ALPHA * sign(b.thin_wall.alpha));
    return b;
}

// portal_shadow_ray.wgsl follows it from here.
fn queue_portal_shadow_ray(path: Path, ray: Ray, contribution: vec3f, light: LightSample) {
    var shadow: Path;
    shadow.ray = ray;
    shadow.slot = path.slot;
    shadow.throughput = path.throughput * contribution;
    shadow.bounces = 1u;  // it is not from the eye
    shadow.space = job.space;
    shadow.exit_portal = NO_PORTAL;
    shadow.portal_keys = load_route(light.route).keys;
    shadow.ends_at_sky = light.kind == SKY;
    if !is_ended(shadow) {
        store_path(shadow, PORTAL_SHADOW_LEVEL);
        park(shadow, PORTAL_SHADOW_LEVEL);
        record_shadow_ray(path.slot, NOTHING, ray, shadow.throughput);
    }
}

fn has_portal_shadow_ray(slot: u32) -> bool {
    return ROUTE_COUNT > 1u && parked_for(slot, PORTAL_SHADOW_LEVEL) != NOT_PARKED;
}
