// Sphere tracing (John Hart, 1996): where a ray meets a signed distance field. Nothing is nearer than
// the field's distance, so the ray can safely step that far. It stops once the surface is within a
// fraction of the ray cone's width. All of this is in the object's own space. shading/fields.py
// generates `field_distance`, and `sphere_trace`, which calls `sphere_trace_family`.

// #import geometry/slab_test

@group(0) @binding(30) var field_rows: texture_2d<u32>;

const NOWHERE = 3e38;
const CONE_FRACTION = 0.15;  // of a ray cone's width, by which a hit may be off
const BISECTION_STEPS = 12u;  // are kept back for homing in on a crossing

struct Field {
    row: u32,
    family: u32,
    step_scale: f32,  // 1 over the Lipschitz bound of a function that is not a true distance
    max_step: f32,  // the longest step that such a function is trusted with
    size: f32,
    is_thin: bool,  // whether it has threads or sheets too thin for a ray to get inside
}

fn load_field(row: u32) -> Field {
    let words = fetch(field_rows, row);
    return Field(row, u32(words.x), words.y, words.z, abs(words.w), words.w < 0.0);
}

// A ray with a width. Its direction need not be a unit vector; lengths are in units of that vector.
struct RayCone {
    origin: vec3f,
    direction: vec3f,
    span: vec2f,  // the t at which to begin and to end
    width: f32,   // at its origin
    spread: f32,  // how fast that grows
}

fn cone_width_at(cone: RayCone, t: f32) -> f32 {
    return cone.width + cone.spread * t;
}

// How near is near enough for a ray of some width. Finer detail would only be noise.
fn field_tolerance(field: Field, width: f32) -> f32 {
    return max(CONE_FRACTION * width, 2e-5 * field.size);
}

fn sphere_trace_family(family: u32, field: Field, cone: RayCone) -> f32 {
    // From here on lengths are along the ray, in units of its direction.
    let per_length = inverseSqrt(dot(cone.direction, cone.direction));
    let finest = field_tolerance(field, 0.0) * per_length;
    let longest = field.max_step * per_length;
    var t = cone.span.x;
    var scale = field.step_scale * per_length;  // made negative if the ray begins inside
    var last = vec2f(t, 0.0);                // the last point, and its gap
    var bracket = vec2f(t, NOWHERE);        // the points just before and beyond the surface
    var found = NOWHERE;
    let steps = select(0u, MARCH_STEPS, cone.span.x < cone.span.y);
    for (var step = 0u; step < steps; step++) {
        let distance = field_distance(family, field.row, cone.origin + t * cone.direction);
        scale = select(scale, -scale, (step == 0u) & (distance < 0.0));
        let gap = distance * scale;
        let near = max(CONE_FRACTION * cone_width_at(cone, t), finest);
        bracket = select(vec2f(t, bracket.y), vec2f(bracket.x, t), gap < 0.0);
        let has_crossed = bracket.y < NOWHERE;

        // At the rate at which the gap has just closed, how much farther is the surface? Asking this,
        // and not how small the gap is, keeps rays that pass close by or are leaving from counting.
        let stride_per_gap = (t - last.x) / (last.y - gap);
        let rest = gap * stride_per_gap;
        let is_upon_it = (stride_per_gap > 0.0) & (abs(rest) < near);
        // Where a cut is flush with a face, the distance all but touches zero with nothing there.
        // So the ray goes on, just past the place, and has arrived only if it is then inside.
        let is_sure = has_crossed | field.is_thin;
        let has_arrived = (is_upon_it & is_sure) | (bracket.y - bracket.x < finest);
        found = select(NOWHERE, t + select(0.0, rest, is_upon_it), has_arrived | has_crossed);
        if has_arrived | ((t >= cone.span.y) & !has_crossed) {
            break;
        }
        last = vec2f(t, gap);

        // A ray that skims a surface would creep for ever. As steps run out its steps are lengthened,
        // and if it then lands beyond the surface, it goes back by bisection.
        let spent = f32(step) * (1.0 / f32(MARCH_STEPS - BISECTION_STEPS));
        let spent4 = (spent * spent) * (spent * spent);
        // The first step is not: with no rate to go by yet, it could pass through a thin sheet.
        let least = select(near, finest, step == 0u);
        let shortest = max(least, 0.25 * spent4 * spent4 * (cone.span.y - t));
        // Far into an endless field the limit on a step grows, or the sky would use up all steps.
        let allowed = max(longest, 0.25 * (t - cone.span.x) - 5.0 * longest);
        let stride = select(max(min(gap, allowed), shortest), rest + finest, is_upon_it);
        let onward = min(t + stride, cone.span.y);
        t = select(onward, 0.5 * (bracket.x + bracket.y), has_crossed);
    }
    return max(found, cone.span.x);
}

struct FieldPoint {
    position: vec3f,
    normal: vec3f,
}

// The normal is the gradient of the distance, found from its values at the corners of a
// tetrahedron. One step of Newton's method then takes the point on to the surface.
fn project_onto_field(field: Field, near: vec3f, width: f32) -> FieldPoint {
    let slack = field_tolerance(field, width);
    let step = max(slack, max(1e-4 * field.size, 4e-6 * max_component(abs(near))));
    var sums = vec4f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let is_high = (vec3u(n) == vec3u(0u, 1u, 2u)) | vec3<bool>(n == 3u);
        let corner = select(vec3f(-1.0), vec3f(1.0), is_high);
        let distance = field_distance(field.family, field.row, near + step * corner);
        sums += vec4f(corner / step, 1.0) * distance;
    }
    let normal = unit(select(sums.xyz, vec3f(0.0, 1.0, 0.0), all(sums.xyz == vec3f(0.0))));
    let height = clamp(sums.w / max(length(sums.xyz), 1e-20), -2.0 * slack, 2.0 * slack);
    return FieldPoint(near - height * normal, normal);
}

// A field has no uvs of its own, so a texture is projected on it along the axis that it faces most.
fn triplanar_axes(normal: vec3f) -> mat2x3f {
    let size = abs(normal);
    let is_level = size.y > max(size.x, size.z);
    let sides = sign(normal);
    let facing = select(vec3f(sides.z, 0.0, 0.0), vec3f(0.0, 0.0, -sides.x), size.x > size.z);
    return mat2x3f(
        select(facing, vec3f(1.0, 0.0, 0.0), is_level),
        select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -sign(normal.y)), is_level),
    );
}
