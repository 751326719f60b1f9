// Next-event estimation: at each bounce, look straight at one source of light.
//
// Every *place* proposes its lamps, one of its glowing objects and one direction of its sky. The
// first place is this space; the others are the spaces behind its portals, moved to where they
// appear to be. One proposal is kept, the brighter the likelier, and only that gets a shadow ray.

// #import trace/sources
// #import trace/emitter_sampling

const LAMP = 0u;
const EMITTER = 1u;
const SKY = 2u;
const ROWS_PER_ROUTE = 4u;
const HAS_LAMPS = MOST_LISTED_LAMPS > 0u || HAS_LAMP_TREES;
const HAS_EMITTERS = HAS_MESH_EMITTERS || HAS_SPHERE_EMITTERS;
const CANDIDATE_COUNT = ROUTE_COUNT * (MOST_LISTED_LAMPS + u32(HAS_LAMP_TREES) + u32(HAS_EMITTERS) + u32(HAS_SKIES));
const OWN_BLOCK = ROWS_PER_ROUTE * ROUTE_COUNT;

struct LightSample {
    direction: vec3f,
    distance: f32,
    light: vec3f,  // radiance over pdf; for the sky, without the radiance
    pdf: f32,  // 0 for a lamp, which no bounced ray can find
    kind: u32,
    route: u32,
    needs_ray: bool,
    instance: u32,  // of a glowing object whose material must be asked; or else NOTHING
    face: u32,
}

struct Reservoir {
    kept: LightSample,
    weight: f32,  // of that one
    total: f32,
    u: f32,
}

// The point to be lit, as one place has it.
struct Standpoint {
    place: u32,
    block: u32,
    position: vec3f,
    there_from_here: mat3x4f,
    scale: f32,
    start: vec3f,   // these two are in this space
    normal: vec3f,  // zero if light counts from both sides
}

fn standpoint(place: u32, start: vec3f, normal: vec3f) -> Standpoint {
    if ROUTE_COUNT == 1u {
        let same = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
        return Standpoint(0u, OWN_BLOCK, start, same, 1.0, start, normal);
    }
    let matrix = source_matrix(ROWS_PER_ROUTE * place);
    let block = fetch_bits(sources, ROWS_PER_ROUTE * place + 3u).x;
    return Standpoint(place, block, vec4f(start, 1.0) * matrix, matrix, length(matrix[0].xyz), start, normal);
}

// Whether a ray gets to a place: through each of its links in turn, and all before `distance`.
fn gets_to(place: u32, start: vec3f, direction: vec3f, distance: f32) -> bool {
    let about = fetch_bits(sources, ROWS_PER_ROUTE * place + 3u);
    var last = 0.0;
    var is_through = true;
    for (var n = 0u; n < LONGEST_ROUTE; n++) {
        let inward = source_matrix(about.y + 3u * n);
        let origin = vec4f(start, 1.0) * inward;
        let way = vec4f(direction, 0.0) * inward;
        let met = -origin.z / way.z;
        let is_inside = all(abs(origin.xy + met * way.xy) <= vec2f(1.0));
        is_through &= n >= about.z || (way.z < 0.0 && met > last && met < distance && is_inside);
        last = met;
    }
    return is_through;
}

// Keep each with a chance in proportion to its weight (Chao, 1982). That is the square root of its
// light, so that a bright source which is hidden does not starve all the others.
fn propose(r: ptr<function, Reservoir>, at: Standpoint, given: LightSample, brightness: f32) {
    var p = given;
    if ROUTE_COUNT > 1u {
        p.direction = (at.there_from_here * p.direction).xyz / at.scale;
        p.distance = min(p.distance / at.scale, ENDLESS);
    }
    p.route = at.place;
    let cosine = select(dot(p.direction, at.normal), 1.0, all(at.normal == vec3f(0.0)));
    let is_there = cosine > 0.0 && brightness > 0.0 && gets_to(at.place, at.start, p.direction, p.distance);
    if CANDIDATE_COUNT == 1u {
        *r = Reservoir(p, f32(is_there), 1.0, 0.0);
        return;
    }

    let weight = select(0.0, sqrt(brightness * cosine), is_there);
    (*r).total += weight;
    let chance = weight / max((*r).total, 1e-30);
    let is_kept = (*r).u < chance;
    (*r).u = min(select(((*r).u - chance) / (1.0 - chance), (*r).u / chance, is_kept), 0.99999994);
    if is_kept {
        (*r).kept = p;
        (*r).weight = weight;
    }
}

fn propose_lamp(r: ptr<function, Reservoir>, at: Standpoint, row: u32, chance: f32, disk: vec2f) {
    let rows = mat4x4f(source_row(row), source_row(row + 1u), source_row(row + 2u), source_row(row + 3u));
    var lamp: Lamp;
    lamp.position = rows[0].xyz;
    lamp.direction = rows[1].xyz;
    lamp.color = rows[2].rgb;
    lamp.falloff = rows[2].w;
    lamp.shape = rows[3].xyz;
    var s: Surface;
    s.position = at.position;
    let is_sun = u32(rows[1].w) == SUN;
    let arriving = incident(lamp, select(POINT, SUN, is_sun), s);

    // A lamp with a size is a disc that faces us.
    var span = select(lamp.position - at.position, arriving.direction, is_sun);
    span += frame_around(arriving.direction) * vec3f(rows[0].w * disk, 0.0);
    let casts_shadows = rows[3].w > 0.0;
    let light = PI * arriving.light / chance;
    let distance = select(length(span), ENDLESS, is_sun);
    let p = LightSample(unit(span), distance, light, 0.0, LAMP, 0u, casts_shadows, NOTHING, 0u);
    propose(r, at, p, largest(light));
}

fn propose_emitter(r: ptr<function, Reservoir>, at: Standpoint, u: vec2f) {
    let about = fetch_bits(sources, at.block + 1u);
    var pick = Pick(0u, 1.0, u.x);
    if HAS_EMITTER_TREES {
        pick = sample_tree(at.block + about.y, about.x, at.position, u.x);
    }
    let emitter = load_emitter(at.block, pick.index);
    let aimed = sample_emitter(emitter, at.position, vec2f(pick.spare, u.y));
    let pdf = pick.chance * aimed.pdf;
    let light = select(vec3f(1.0), emitter.radiance, emitter.is_plain) / pdf;
    let instance = select(emitter.instance, NOTHING, emitter.is_plain);
    let p = LightSample(aimed.direction, aimed.distance, light, pdf, EMITTER, 0u, true, instance, aimed.face);
    // Only its own space's shader can work out a pattern.
    let is_known = pdf > 0.0 && (emitter.is_plain || at.place == 0u);
    propose(r, at, p, select(0.0, largest(emitter.radiance) / pdf, is_known));
}

fn propose_sky(r: ptr<function, Reservoir>, at: Standpoint, u: vec2f) {
    let sky = fetch_bits(sources, at.block + 1u).w;
    let found = sample_sky(at.block + sky + 1u, u);
    let light = vec3f(1.0 / found.pdf);
    let p = LightSample(found.direction, ENDLESS, light, found.pdf, SKY, 0u, true, NOTHING, 0u);
    propose(r, at, p, select(0.0, source_row(at.block + sky).x, sky > 0u));
}

// `u.xy` picks a point of each source, and `u.z` one of the sources.
fn sample_light(start: vec3f, normal: vec3f, u: vec3f) -> LightSample {
    var r: Reservoir;
    r.u = u.z;
    let disk = sample_disk(u.xy);
    for (var place = 0u; ; place++) {
        let at = standpoint(place, start, normal);
        let lamps = fetch_bits(sources, at.block);
        for (var n = 0u; n < MOST_LISTED_LAMPS; n++) {
            propose_lamp(&r, at, at.block + lamps.y + 4u * min(n, lamps.x), 1.0, disk);
        }
        if HAS_LAMP_TREES {
            let pick = sample_tree(at.block + lamps.w, lamps.z, at.position, u.x);
            let row = at.block + lamps.y + 4u * (lamps.x + 1u + pick.index);
            propose_lamp(&r, at, row, pick.chance, sample_disk(vec2f(pick.spare, u.y)));
        }
        if HAS_EMITTERS {
            propose_emitter(&r, at, u.xy);
        }
        if HAS_SKIES {
            propose_sky(&r, at, u.xy);
        }
        if place + 1u == ROUTE_COUNT {
            break;
        }
    }
    r.kept.light = select(vec3f(0.0), r.kept.light * (r.total / r.weight), r.weight > 0.0);
    return r.kept;
}

// The pdf with which the point `origin` would have proposed what a bounced ray has found.
fn emitter_hit_pdf(instance: u32, origin: vec3f, direction: vec3f, distance: f32, normal: vec3f, has_crossed: bool) -> f32 {
    let leaf = u32(local_offset(instance).w) - 1u;
    let about = fetch_bits(sources, OWN_BLOCK + 1u);
    let emitter = load_emitter(OWN_BLOCK, leaf);
    let inner = unit((normal * render_from_mesh(instance)).xyz);
    var pdf = emitter_pdf(emitter, origin, direction, distance, inner);
    if HAS_EMITTER_TREES {
        pdf *= tree_chance(OWN_BLOCK + about.y, about.x, origin, leaf);
    }
    let is_proposed = leaf != NOTHING && largest(emitter.radiance) > 0.0 && (emitter.is_plain || !has_crossed);
    return select(0.0, pdf, is_proposed);
}

fn sky_hit_pdf(direction: vec3f) -> f32 {
    let sky = fetch_bits(sources, OWN_BLOCK + 1u).w;
    return select(0.0, sky_pdf(OWN_BLOCK + sky + 1u, direction), sky > 0u);
}
