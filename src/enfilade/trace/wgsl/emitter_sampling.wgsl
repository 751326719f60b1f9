// A glowing object. It is sampled in its mesh space, where a sphere is round and of radius 1.
struct Emitter {
    row: u32,
    inward: mat3x4f,
    radiance: vec3f,
    size: f32,  // the area of its triangles, or else the radius of the ball round it
    instance: u32,
    triangles: u32,  // their first row
    count: u32,
    is_plain: bool,  // whether its radiance is the same all over
}

const ROWS_PER_EMITTER = 8u;

fn load_emitter(block: u32, leaf: u32) -> Emitter {
    let row = block + fetch_bits(sources, block + 1u).z + ROWS_PER_EMITTER * leaf;
    let light = source_row(row + 6u);
    let about = fetch_bits(sources, row + 7u);
    return Emitter(row, source_matrix(row), light.rgb, light.w, about.x, block + about.y, about.z, about.w == 1u);
}

fn has_triangles(emitter: Emitter) -> bool {
    return HAS_MESH_EMITTERS && (!HAS_SPHERE_EMITTERS || emitter.count > 0u);
}

struct Aimed {
    direction: vec3f,
    pdf: f32,
    distance: f32,
    face: u32,
}

fn sample_emitter(emitter: Emitter, origin: vec3f, u: vec2f) -> Aimed {
    let viewer = vec4f(origin, 1.0) * emitter.inward;
    var way: vec3f;  // from the viewer to the point, in mesh space
    var normal: vec3f;
    var face = 0u;
    if has_triangles(emitter) {
        // Find by bisection the triangle whose share of [0, 1) holds the number.
        var low = 0u;
        for (var step = 1u << firstLeadingBit(max(emitter.count, 2u) - 1u); ; step >>= 1u) {
            let next = min(low + step, max(emitter.count, 1u) - 1u);
            low = select(low, next, source_row(emitter.triangles + 3u * next).w <= u.x);
            if step == 1u {
                break;
            }
        }
        let corners = source_matrix(emitter.triangles + 3u * low);
        let spare = saturate((u.x - corners[0].w) / corners[1].w);
        way = (corners * sample_triangle(vec2f(spare, u.y))).xyz - viewer;
        normal = unit(cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz));
        face = u32(corners[2].w);
    } else if HAS_SPHERE_EMITTERS {
        let drop = cone_drop(emitter, viewer);
        let toward = frame_around(unit(vec3f(1e-9) - viewer)) * sample_cap(vec2f(u.x * drop, u.y), 0.0);
        let middle = -dot(viewer, toward);
        let closest = viewer + middle * toward;
        way = toward * max(middle - sqrt(saturate(1.0 - dot(closest, closest))), 1e-3);
        normal = unit(viewer + way);
    }
    let span = vec4f(way, 0.0) * source_matrix(emitter.row + 3u);
    let direction = unit(span);
    // Stop short by as much as rounding may move the surface, which is more at a glancing angle.
    let far = length(span);
    let margin = min(2e-5 * (far + length(origin)) / max(abs(dot(unit(way), normal)), 1e-3), 2e-3 * far);
    return Aimed(direction, emitter_pdf(emitter, origin, direction, far, normal), far - margin, face);
}

// One minus the cosine of the cone that the ball fills: all directions, from inside it.
fn cone_drop(emitter: Emitter, viewer: vec3f) -> f32 {
    let sine2 = emitter.size * emitter.size / dot(viewer, viewer);
    return select(2.0, sine2 / (1.0 + sqrt(saturate(1.0 - sine2))), sine2 < 1.0);
}

// `normal` is that of the triangle's front, in mesh space. From behind, the pdf is 0.
fn emitter_pdf(emitter: Emitter, origin: vec3f, direction: vec3f, distance: f32, normal: vec3f) -> f32 {
    let way = vec4f(direction, 0.0) * emitter.inward;
    let speed = length(way);
    let facing = -dot(way, normal) / speed;
    let by_area = select(0.0, distance * speed * distance * speed / (emitter.size * facing), facing > 1e-7);
    let drop = cone_drop(emitter, vec4f(origin, 1.0) * emitter.inward);
    let by_cone = select(1.0 / (TAU * drop), 0.0, drop == 2.0 && emitter.size == 1.0);
    // A matrix that stretches space crowds directions together by this factor.
    let axes = mat3x3f(emitter.inward[0].xyz, emitter.inward[1].xyz, emitter.inward[2].xyz) * (1.0 / speed);
    return select(by_cone, by_area, has_triangles(emitter)) * abs(determinant(axes));
}

// What a glowing object shows at the end of a ray. For a field, that end must first be found.
fn emitted_along(source: LightSample, ray: ptr<function, Ray>) -> vec3f {
    let inward = mesh_from_render(source.instance);
    let origin = inward * vec4f((*ray).origin, 1.0);
    let way = inward * vec4f((*ray).direction, 0.0);
    if is_field(source.instance) {
        (*ray).t_max = distance_to_field(source.instance, Ray(origin, ENDLESS, way, (*ray).width), ENDLESS);
    }
    let is_met = (*ray).t_max < NOWHERE;
    let point = origin + select(0.0, (*ray).t_max, is_met) * way;
    let there = interaction_at(source.instance, source.face, point, -(*ray).direction, (*ray).width, 0.0);
    (*ray).t_max = min((*ray).t_max, distance((*ray).origin, there.surface.position + there.clearance));
    let light = emitted(there.material, there.surface) * there.material.opacity;
    return select(vec3f(0.0), light, is_met && there.material.model == EMISSIVE);
}
