// Finding where a ray meets a field: sphere tracing (John Hart, 1996). Nothing is nearer than the
// field's distance, so the ray can safely step that far. All of this is in the object's own space.

@group(0) @binding(30) var field_rows: texture_2d<u32>;

const NOWHERE = 3e38;
const SHARPNESS = 0.15;  // the share of a ray's width that it may be off by
const HALVINGS = 12u;  // steps that are kept back for homing in on a crossing

struct Field {
    row: u32,
    family: u32,
    caution: f32,  // 1 over the steepness of a function that is not a true distance
    longest: f32,  // step that such a function is trusted with
    size: f32,
    is_wispy: bool,  // whether it has threads or sheets too thin for a ray to get inside
}

fn load_field(row: u32) -> Field {
    let about = fetch(field_rows, row);
    return Field(row, u32(about.x), about.y, about.z, abs(about.w), about.w < 0.0);
}

// A ray. Its direction need not be a unit vector; lengths along it are in units of that vector.
struct Probe {
    origin: vec3f,
    direction: vec3f,
    span: vec2f,   // where to begin and end
    width: vec2f,  // at its origin, and how fast that grows
}

// Where a ray is inside the box from −1 to 1.
fn span_in_box(origin: vec3f, direction: vec3f) -> vec2f {
    let inverse = 1.0 / select(vec3f(1e-25), direction, abs(direction) > vec3f(1e-25));
    let a = (-1.0 - origin) * inverse;
    let b = (1.0 - origin) * inverse;
    return vec2f(largest(min(a, b)), -largest(-max(a, b)));
}

// How near is near enough for a ray of some width. Finer detail would only be noise.
fn tolerance(field: Field, width: f32) -> f32 {
    return max(SHARPNESS * width, 2e-5 * field.size);
}

fn march_as(family: u32, field: Field, probe: Probe) -> f32 {
    // From here on lengths are along the ray, in units of its direction.
    let per_length = inverseSqrt(dot(probe.direction, probe.direction));
    let finest = tolerance(field, 0.0) * per_length;
    let longest = field.longest * per_length;
    var t = probe.span.x;
    var scale = field.caution * per_length;  // made negative if the ray begins inside
    var last = vec2f(t, 0.0);                // the last point, and its gap
    var crossing = vec2f(t, NOWHERE);        // the points just before and beyond the surface
    var found = NOWHERE;
    let steps = select(0u, MARCH_STEPS, probe.span.x < probe.span.y);
    for (var step = 0u; step < steps; step++) {
        let distance = field_distance(family, field.row, probe.origin + t * probe.direction);
        scale = select(scale, -scale, (step == 0u) & (distance < 0.0));
        let gap = distance * scale;
        let near = max(SHARPNESS * (probe.width.x + probe.width.y * t), finest);
        crossing = select(vec2f(t, crossing.y), vec2f(crossing.x, t), gap < 0.0);
        let has_crossed = crossing.y < NOWHERE;

        // At the rate at which the gap has just closed, how much farther is the surface? Asking this,
        // and not how small the gap is, keeps rays that pass close by or are leaving from counting.
        let stride_per_gap = (t - last.x) / (last.y - gap);
        let rest = gap * stride_per_gap;
        let is_upon_it = (stride_per_gap > 0.0) & (abs(rest) < near);
        // Where a cut is flush with a face, the distance all but touches zero with nothing there.
        // So the ray goes on, just past the place, and has arrived only if it is then inside.
        let is_sure = has_crossed | field.is_wispy;
        let has_arrived = (is_upon_it & is_sure) | (crossing.y - crossing.x < finest);
        found = select(NOWHERE, t + select(0.0, rest, is_upon_it), has_arrived | has_crossed);
        if has_arrived | ((t >= probe.span.y) & !has_crossed) {
            break;
        }
        last = vec2f(t, gap);

        // A ray that skims a surface would creep for ever. As steps run out it is interactive on, and
        // if it then lands beyond the surface, it goes back by halves.
        let spent = f32(step) * (1.0 / f32(MARCH_STEPS - HALVINGS));
        let spent4 = (spent * spent) * (spent * spent);
        // The first step is not: with no rate to go by yet, it could pass through a thin sheet.
        let least = select(near, finest, step == 0u);
        let shortest = max(least, 0.25 * spent4 * spent4 * (probe.span.y - t));
        // Far into an endless field the limit on a step grows, or the sky would use up all steps.
        let allowed = max(longest, 0.25 * (t - probe.span.x) - 5.0 * longest);
        let stride = select(max(min(gap, allowed), shortest), rest + finest, is_upon_it);
        let onward = min(t + stride, probe.span.y);
        t = select(onward, 0.5 * (crossing.x + crossing.y), has_crossed);
    }
    return max(found, probe.span.x);
}

struct Settled {
    point: vec3f,
    normal: vec3f,
}

// The normal is the way in which the distance grows, found from its values at the corners of a
// tetrahedron. One step of Newton's method then takes the point the rest of the way.
fn settle(field: Field, near: vec3f, width: f32) -> Settled {
    let slack = tolerance(field, width);
    let step = max(slack, max(1e-4 * field.size, 4e-6 * largest(abs(near))));
    var sums = vec4f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let is_high = (vec3u(n) == vec3u(0u, 1u, 2u)) | vec3<bool>(n == 3u);
        let corner = select(vec3f(-1.0), vec3f(1.0), is_high);
        let distance = field_distance(field.family, field.row, near + step * corner);
        sums += vec4f(corner / step, 1.0) * distance;
    }
    let normal = unit(select(sums.xyz, vec3f(0.0, 1.0, 0.0), all(sums.xyz == vec3f(0.0))));
    let height = clamp(sums.w / max(length(sums.xyz), 1e-20), -2.0 * slack, 2.0 * slack);
    return Settled(near - height * normal, normal);
}

// A field has no uvs of its own, so a texture is cast on it along the axis that it faces most.
fn uv_axes(normal: vec3f) -> mat2x3f {
    let size = abs(normal);
    let is_level = size.y > max(size.x, size.z);
    let sides = sign(normal);
    let facing = select(vec3f(sides.z, 0.0, 0.0), vec3f(0.0, 0.0, -sides.x), size.x > size.z);
    return mat2x3f(
        select(facing, vec3f(1.0, 0.0, 0.0), is_level),
        select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -sign(normal.y)), is_level),
    );
}
