// Next-event estimation: at each bounce the path tracer samples one light, and sends it a shadow ray.
//
// The light is chosen by resampled importance sampling (RIS; Talbot et al., 2005). Cheap *candidates*
// are drawn from every kind of source: the lamps, a point of an emitter, and a direction of the sky.
// One is kept, the brighter the likelier, by weighted reservoir sampling. Candidates come from this
// space, and also from each space that a route through portals leads to (see sources.wgsl).

// #import trace/portals
// #import trace/sources
// #import trace/light_tree
// #import trace/sky_sampling
// #import trace/emitter_sampling

const LAMP = 0u;
const EMITTER = 1u;
const SKY = 2u;
const HAS_LAMPS = MAX_LISTED_LAMPS > 0u || HAS_LAMP_TREES || HAS_FAR_LAMPS;
const FAR_CANDIDATES = 4u;
const HAS_EMITTERS = EMITTER_KIND_COUNT > 0u;
const PER_ROUTE = MAX_LISTED_LAMPS + u32(HAS_LAMP_TREES) + u32(HAS_EMITTERS) + u32(HAS_SKIES);
const CANDIDATE_COUNT = ROUTE_COUNT * PER_ROUTE + FAR_CANDIDATES * u32(HAS_FAR_LAMPS);

struct LightSample {
    direction: vec3f,
    distance: f32,
    // Radiance over the probability of this sample. For the sky and for a patterned emitter the
    // radiance is left out: it is costly, so the caller works it out only for the sample that is kept.
    light: vec3f,
    pdf: f32,         // of the candidate, over solid angle, for MIS; 0 for a lamp, which no ray can hit
    kind: u32,        // LAMP, EMITTER or SKY
    route: u32,
    needs_ray: bool,  // false for a lamp that casts no shadows
    instance: u32,    // of a patterned emitter, or else NOTHING
    face: u32,
}

// The point to be lit, in this space and in the space at the end of a route.
struct LightContext {
    position: vec3f,
    normal: vec3f,  // zero if light counts from both sides
    route: Route,
    position_there: vec3f,
    block: SourceBlock,
}

struct Reservoir {
    kept: LightSample,
    weight: f32,  // of the one that is kept
    weight_sum: f32,
    u: f32,       // the random number for the next choice
}

// `u.xy` picks a point of each source, and `u.z` one of the candidates.
fn sample_light(position: vec3f, normal: vec3f, u: vec3f) -> LightSample {
    var reservoir: Reservoir;
    reservoir.u = u.z;
    let on_disk = sample_disk(u.xy);
    for (var index = 0u; ; index++) {  // with its test at the top, a software driver would go round again
        // Carry the point to the end of the route.
        let route = load_route(index);
        let there = select(vec4f(position, 1.0) * route.there_from_here, position, ROUTE_COUNT == 1u);
        let block = load_source_block(route.block);
        let context = LightContext(position, normal, route, there, block);

        // A few lamps are each a candidate. Past the end of a short list comes the dark one.
        for (var n = 0u; n < MAX_LISTED_LAMPS; n++) {
            add_lamp_candidate(&reservoir, context, min(n, block.listed_lamps), 1.0, on_disk);
        }
        // Many lamps give one, from their tree.
        if HAS_LAMP_TREES {
            let choice = sample_light_tree(block.lamp_tree, there, u.x);
            let lamp = block.listed_lamps + 1u + choice.leaf;
            add_lamp_candidate(&reservoir, context, lamp, choice.pmf, sample_disk(vec2f(choice.u, u.y)));
        }
        // The emitters give one, and so does the sky.
        if HAS_EMITTERS {
            add_emitter_candidate(&reservoir, context, u.xy);
        }
        if HAS_SKIES {
            add_sky_candidate(&reservoir, context, u.xy);
        }
        if index + 1u == ROUTE_COUNT {
            break;
        }
    }
    if HAS_FAR_LAMPS {
        add_far_lamps(&reservoir, position, normal, u.xy);
    }
    // The candidate that was kept stands for them all, so divide by the probability of keeping it.
    var kept = reservoir.kept;
    kept.light = select(vec3f(0.0), kept.light * (reservoir.weight_sum / reservoir.weight), reservoir.weight > 0.0);
    return kept;
}

// Lamps at the ends of longer routes. If there are many, a few that are evenly spaced stand for all.
fn add_far_lamps(reservoir: ptr<function, Reservoir>, position: vec3f, normal: vec3f, u: vec2f) {
    let far = fetch_bits(sources, FAR_LAMPS_ROW);
    let picks = min(far.y, FAR_CANDIDATES);
    let stride = f32(far.y) / f32(max(picks, 1u));
    for (var pick = 0u; pick < picks; pick++) {
        let chosen = (f32(pick) + u.x) * stride;
        let route = load_route(far.x + min(u32(chosen), far.y - 1u));
        var block: SourceBlock;
        block.lamps = route.block;
        let there = vec4f(position, 1.0) * route.there_from_here;
        let context = LightContext(position, normal, route, there, block);
        add_lamp_candidate(reservoir, context, 0u, 1.0 / stride, sample_disk(vec2f(fract(chosen), u.y)));
    }
}

fn add_lamp_candidate(reservoir: ptr<function, Reservoir>, context: LightContext, index: u32, pmf: f32, on_disk: vec2f) {
    let lamp = load_source_lamp(context.block, index);
    let incident = punctual_light(lamp, is_sun(lamp), context.position_there);
    let to_lamp = vector_to_lamp(lamp, context.position_there, incident.direction, on_disk);
    let distance = select(length(to_lamp), ENDLESS, is_sun(lamp));
    let light = PI * incident.light / pmf;
    let candidate = LightSample(unit(to_lamp), distance, light, 0.0, LAMP, 0u, lamp.shadows > 0.0, NOTHING, 0u);
    let counts = meter_allows(context, lamp.shadows == BAKED_SHADOWS);
    add_candidate(reservoir, context, candidate, max_component(light) * f32(counts));
}

fn add_emitter_candidate(reservoir: ptr<function, Reservoir>, context: LightContext, u: vec2f) {
    // Choose an emitter, and then a point of it.
    var choice = LightChoice(0u, 1.0, u.x);
    if HAS_EMITTER_TREES {
        choice = sample_light_tree(context.block.emitter_tree, context.position_there, u.x);
    }
    let emitter = load_emitter(context.route.block, choice.leaf);
    let point = sample_emitter(emitter, context.position_there, vec2f(choice.u, u.y));
    let pdf = choice.pmf * point.pdf;

    let light = select(vec3f(1.0), emitter.radiance, emitter.is_plain) / pdf;
    let instance = select(emitter.instance, NOTHING, emitter.is_plain);
    let candidate = LightSample(point.direction, point.distance, light, pdf, EMITTER, 0u, true, instance, point.face);
    let is_valid = pdf > 0.0 && is_candidate(emitter, context.route.index > 0u)
        && meter_allows(context, is_baked(emitter.instance));
    add_candidate(reservoir, context, candidate, select(0.0, max_component(emitter.radiance) / pdf, is_valid));
}

// Only its own space's shader can work out an emitter's pattern.
fn is_candidate(emitter: Emitter, is_through_portal: bool) -> bool {
    return max_component(emitter.radiance) > 0.0 && (emitter.is_plain || !is_through_portal);
}

fn add_sky_candidate(reservoir: ptr<function, Reservoir>, context: LightContext, u: vec2f) {
    let sky = sample_sky(context.block, u);
    let candidate = LightSample(sky.direction, ENDLESS, vec3f(1.0 / sky.pdf), sky.pdf, SKY, 0u, true, NOTHING, 0u);
    add_candidate(reservoir, context, candidate, sky_power(context.block) * f32(meter_allows(context, true)));
}

// `brightness` estimates what the candidate gives a surface that faces it.
fn add_candidate(reservoir: ptr<function, Reservoir>, context: LightContext, there: LightSample, brightness: f32) {
    // Bring it back along the route, to where it appears to be in this space.
    var candidate = there;
    candidate.route = context.route.index;
    if ROUTE_COUNT > 1u {
        candidate.direction = (context.route.there_from_here * there.direction).xyz / context.route.scale;
        candidate.distance = min(there.distance / context.route.scale, ENDLESS);
    }

    // It counts only if it is above the surface, and shows through the route's portals.
    let cosine = select(dot(candidate.direction, context.normal), 1.0, all(context.normal == vec3f(0.0)));
    let counts = cosine > 0.0 && brightness > 0.0 && follows_route(context, candidate);
    if CANDIDATE_COUNT == 1u {
        *reservoir = Reservoir(candidate, f32(counts), 1.0, 0.0);
    } else {
        // The square root keeps a bright source that is in shadow from starving all the others.
        update_reservoir(reservoir, candidate, select(0.0, sqrt(brightness * cosine), counts));
    }
}

// Weighted reservoir sampling (Chao, 1982). Each candidate replaces the one that is kept with the
// probability weight / (sum of weights so far). In the end each is kept in proportion to its weight.
fn update_reservoir(reservoir: ptr<function, Reservoir>, candidate: LightSample, weight: f32) {
    (*reservoir).weight_sum += weight;
    let probability = weight / max((*reservoir).weight_sum, 1e-30);
    let replaces = (*reservoir).u < probability;
    (*reservoir).u = reuse_random((*reservoir).u, probability, replaces);
    if replaces {
        (*reservoir).kept = candidate;
        (*reservoir).weight = weight;
    }
}

// Whether the ray to a candidate enters each of the route's portals in turn, before it gets there.
fn follows_route(context: LightContext, candidate: LightSample) -> bool {
    let ray = Ray(context.position, candidate.distance, candidate.direction, 0.0);
    var t_before = 0.0;
    var follows = true;
    for (var n = 0u; n < select(LONGEST_ROUTE, context.route.portal_count, HAS_FAR_LAMPS); n++) {
        let crossing = crossing_of(ray, n, portal_from_here(context.route, n));
        let is_in_turn = crossing.distance > t_before && crossing.distance < ray.t_max;
        follows &= n >= context.route.portal_count || (crossing.portal != NOTHING && is_in_turn);
        t_before = crossing.distance;
    }
    return follows;
}

// For multiple importance sampling: the pdf with which `origin` would have drawn, as a candidate,
// the point of an emitter that a ray has hit. `has_crossed` is whether it came through a portal.
fn emitter_hit_pdf(instance: u32, origin: vec3f, direction: vec3f, distance: f32, normal: vec3f, has_crossed: bool) -> f32 {
    let leaf = emitter_leaf(instance);  // NOTHING if it is not in the table
    let emitter = load_emitter(OWN_BLOCK, leaf);
    let mesh_normal = unit((normal * render_from_mesh(instance)).xyz);
    var pdf = emitter_pdf(emitter, origin, direction, distance, mesh_normal);
    if HAS_EMITTER_TREES {
        pdf *= light_tree_pmf(load_source_block(OWN_BLOCK).emitter_tree, origin, leaf);
    }
    return select(0.0, pdf, leaf != NOTHING && is_candidate(emitter, has_crossed));
}

// The same for a ray that has hit nothing, and so sees the sky.
fn sky_hit_pdf(direction: vec3f) -> f32 {
    let block = load_source_block(OWN_BLOCK);
    return select(0.0, sky_pdf(block, direction), block.has_sky);
}
