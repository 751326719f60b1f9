// An irradiance meter: a path that begins on a scrap of white paper, and not at a camera. What it collects is
// the irradiance there, over π. The paper is at its first ray's origin, and faces along that ray.
//
// It is for baking, so it leaves out the *direct* lights, which `live` and Whitted's tracer work out for
// themselves: the lamps and emitters of its own space that are not baked.
//
// Once there is a rough bake, a path can end at its first matte surface, which is shaded just as those
// renderers would shade it. That is a *final gather*: its paths are shorter, and far less noisy.

// #import shading/baked_light

const IS_METER = true;
const BAKED_LAYERS = 1u;

var<private> is_at_meter: bool;
var<private> is_gathering: bool;

fn layer_weight(layer: u32) -> vec3f {
    return vec3f(1.0);
}

fn leave_meter(path: Path) -> Path {
    var paper: SurfaceInteraction;
    paper.surface.position = path.ray.origin;
    paper.surface.geometric = path.ray.direction;
    paper.surface.normal = path.ray.direction;
    paper.surface.view = path.ray.direction;
    paper.material.model = DIFFUSE;
    paper.material.color = vec3f(1.0);
    paper.width = abs(path.ray.width);

    let vertex = path_vertex(paper);
    let u = random_numbers(path);
    var next = bounce(path, vertex, sample_bsdf(vertex.bsdf, vertex.wo, u.bsdf));
    if HAS_EMITTERS || HAS_BAKED_LAMPS || ROUTE_COUNT > 1u {
        is_at_meter = true;
        connect_to_light(path, vertex, u.light);
        is_at_meter = false;
    } else {
        next.bsdf_pdf = 0.0;  // a sky alone has least noise if these stratified rays get the whole weight
    }
    return next;
}

// Returns whether the path can end here. If so, all the light that it would have found has been added.
fn final_gather(path: Path, vertex: PathVertex, u: vec3f) -> bool {
    let m = vertex.interaction.material;
    var s = vertex.interaction.surface;
    let is_matte = max_component(specular_albedo(m, s) + transmitted_fraction(m, s)) < 0.2;
    // In a corner the rough bake is too coarse, and the path goes on.
    let is_far = path.bounce_distance > 0.7 * baked_grid.cell;
    // `soft_rays` is of no other use to a path, and names the space that has been baked.
    if !is_matte || !is_far || job.soft_rays != job.space + 1u {
        return false;
    }
    let albedo = min(diffuse_albedo(m, s) + specular_albedo(m, s), vec3f(1.0));
    s.dx.position = vec3f(0.1 * baked_grid.cell);  // which takes the lookup clear of any wall beside it
    add_light(path, albedo * baked_irradiance(s, s.normal));
    if CANDIDATE_COUNT > 0u {
        is_gathering = true;
        connect_to_light(path, vertex, u);
        is_gathering = false;
    }
    return true;
}

// Whether next-event estimation may choose a light.
fn meter_allows(context: LightContext, is_baked_light: bool) -> bool {
    let is_direct = context.route.index == 0u && !is_baked_light;
    return select(!is_gathering, !is_at_meter, is_direct);
}

// Whether an emitter that a path has hit is a direct light of the meter.
fn meter_skips(path: Path, instance: u32) -> bool {
    return path.bounces == 1u && !path.has_crossed_portal && !is_baked(instance);
}
