// Balls and tubes, for all the renderers: where a ray is inside one, and the surface at a point.
// They are convex, so a ray is inside for one *span*: from the t at which it enters to that at which
// it leaves. The span of a ray that misses is out of order.

const NO_SPAN = vec2f(3e38, -3e38);

struct RoundPoint {
    position: vec3f,  // put back exactly on the surface
    normal: vec3f,
    uv: vec2f,
    uv_gradients: mat2x3f,
    color: vec4f,
}

// A ball is two rows of a table: its centre and radius, and its colour.
const ROWS_PER_BALL = 2u;

// From the ray's closest approach to the centre, go half a chord each way.
fn span_in_ball(ball: vec4f, origin: vec3f, direction: vec3f) -> vec2f {
    let speed2 = dot(direction, direction);
    let t_closest = dot(ball.xyz - origin, direction) / speed2;
    let closest = origin - ball.xyz + t_closest * direction;
    let half_chord2 = (ball.w * ball.w - dot(closest, closest)) / speed2;
    return select(NO_SPAN, t_closest + vec2f(-1.0, 1.0) * sqrt(max(half_chord2, 0.0)), half_chord2 > 0.0);
}

// u is the longitude and v the latitude, as on a `Sphere`.
fn point_on_ball(ball: vec4f, color: vec4f, near: vec3f) -> RoundPoint {
    let normal = unit(near - ball.xyz);
    let ring2 = max(dot(normal.xz, normal.xz), 1e-12);
    let uv = 0.5 + vec2f(atan2(normal.x, normal.z + 1e-20) / TAU, atan2(normal.y, sqrt(ring2)) / PI);
    let east = vec3f(normal.z, 0.0, -normal.x) / (TAU * ring2);
    let gradients = mat2x3f(east, vec3f(0.0, inverseSqrt(ring2) / PI, 0.0)) * (1.0 / max(ball.w, 1e-30));
    return RoundPoint(ball.xyz + ball.w * normal, normal, uv, gradients, color);
}

// A tube is five rows: the centre and radius of each end, with the radii negated if the ends are flat;
// their colours; and a last row, which has how far along its line each end is, and how many tubes away
// in the table are the one before and the one after it, or 0 if there is none.
const ROWS_PER_TUBE = 5u;
const TUBE_COLOR_ROW = 2u;
const TUBE_LINE_ROW = 4u;

struct Tube {
    start: vec4f,
    end: vec4f,
    axis: vec3f,     // a unit vector
    length: f32,
    narrowing: f32,  // of the radius, for each unit of length
    has_flat_ends: bool,
}

fn tube_between(start: vec4f, end: vec4f) -> Tube {
    let radii = abs(vec2f(start.w, end.w));
    let extent = max(distance(start.xyz, end.xyz), 1e-18);
    let axis = select(vec3f(0.0, 1.0, 0.0), (end.xyz - start.xyz) / extent, extent > 1e-18);
    return Tube(
        vec4f(start.xyz, radii.x), vec4f(end.xyz, radii.y),
        axis, extent, (radii.x - radii.y) / extent, min(start.w, end.w) < 0.0,
    );
}

fn load_tube(rows: texture_2d<u32>, first: u32) -> Tube {
    return tube_between(fetch(rows, first), fetch(rows, first + 1u));
}

// With round ends it is two balls, and the piece of a cone that touches both. That touches them at
// a latitude whose sine is the narrowing; if that is over 1, one ball holds the other.
fn span_in_tube(tube: Tube, origin: vec3f, direction: vec3f) -> vec2f {
    let sine = select(clamp(tube.narrowing, -1.0, 1.0), 0.0, tube.has_flat_ends);
    let radii = vec2f(tube.start.w, tube.end.w);
    let heights = vec2f(0.0, tube.length) + sine * radii;
    let from_start = origin - tube.start.xyz;
    let side = span_in_frustum(tube.axis, heights, radii * sqrt(1.0 - sine * sine), from_start, direction);
    let first = span_in_ball(tube.start, origin, direction);
    let last = span_in_ball(tube.end, origin, direction);
    let all_three = vec2f(min(side.x, min(first.x, last.x)), max(side.y, max(first.y, last.y)));
    return select(all_three, side, tube.has_flat_ends);
}

// A cone round an axis through the origin, between two heights at which it has two radii.
fn span_in_frustum(axis: vec3f, heights: vec2f, radii: vec2f, origin: vec3f, direction: vec3f) -> vec2f {
    // Split the ray into its parts along the axis and across it, and find when it is between the heights.
    let speed2 = dot(direction, direction);
    let height = dot(origin, axis);
    let climb = dot(direction, axis);
    let drift = direction - climb * axis;
    let crossings = (heights - height) / select(1e-12 * sqrt(speed2), climb, climb * climb > 1e-24 * speed2);
    let slab = vec2f(min(crossings.x, crossings.y), max(crossings.x, crossings.y));

    // Measure t from where it is nearest to the axis. From afar, the radius would be lost in rounding.
    let aside = origin - height * axis;
    let shift = clamp(-dot(aside, drift) / max(dot(drift, drift), 1e-12 * speed2), slab.x, slab.y);
    let across = aside + shift * drift;
    let slope = (radii.y - radii.x) / max(heights.y - heights.x, 1e-18);
    let radius = radii.x + slope * (height + shift * climb - heights.x);
    let growth = slope * climb;

    // Solve |across + t drift|² = (radius + t growth)², which is a t² + 2 b t + c = 0.
    let exact_a = dot(drift, drift) - growth * growth;
    let a = select(1e-12 * speed2, exact_a, abs(exact_a) > 1e-12 * speed2);
    let b = dot(across, drift) - radius * growth;
    let c = dot(across, across) - radius * radius;
    let discriminant = b * b - a * c;
    let q = -b - select(-1.0, 1.0, b >= 0.0) * max(sqrt(max(discriminant, 0.0)), 1e-25);
    let roots = shift + vec2f(min(q / a, c / q), max(q / a, c / q));

    // A ray that is steeper than the cone is inside it for ever, on the side where it widens.
    let steep = select(vec2f(slab.x, roots.x), vec2f(roots.y, slab.y), growth > 0.0);
    let inside = select(roots, steep, a < 0.0);
    let span = vec2f(max(inside.x, slab.x), min(inside.y, slab.y));
    return select(NO_SPAN, span, span.x < span.y && (discriminant > 0.0 || a < 0.0) && radii.x + radii.y > 0.0);
}

// A round tube is the union of the balls along its axis. This is the one whose surface is nearest to a
// point: its centre and radius.
fn ball_of_tube(tube: Tube, point: vec3f) -> vec4f {
    let height = dot(point - tube.start.xyz, tube.axis);
    let aside = distance(point - tube.start.xyz, height * tube.axis);
    let tangent = tube.narrowing * inverseSqrt(max(1.0 - tube.narrowing * tube.narrowing, 1e-12));
    return mix(tube.start, tube.end, saturate((height - aside * tangent) / tube.length));
}

// u is how far along its line the point is, and v how far round.
fn point_on_tube(rows: texture_2d<u32>, first: u32, near: vec3f) -> RoundPoint {
    let tube = load_tube(rows, first);
    let height = dot(near - tube.start.xyz, tube.axis);
    let along = saturate(height / tube.length);
    let aside = near - tube.start.xyz - height * tube.axis;
    let ball = ball_of_tube(tube, near);
    var point: RoundPoint;
    point.normal = unit(near - ball.xyz);
    point.position = ball.xyz + ball.w * point.normal;
    if tube.has_flat_ends {
        // It is on the side or on an end, whichever it is nearer to.
        let side_normal = unit(unit(aside) + tube.narrowing * tube.axis);
        let off_side = (length(aside) - mix(tube.start.w, tube.end.w, along)) * dot(side_normal, unit(aside));
        let off_end = abs(height - 0.5 * tube.length) - 0.5 * tube.length;
        let end_normal = select(-tube.axis, tube.axis, along > 0.5);
        point.normal = select(side_normal, end_normal, off_end > off_side);
        point.position = near - max(off_end, off_side) * point.normal;
    }

    let line = fetch(rows, first + TUBE_LINE_ROW);
    let around = aside * orthonormal_basis(tube.axis);
    point.uv = vec2f(mix(line.x, line.y, along), atan2(around.y, around.x + 1e-30) / TAU + 0.5);
    point.uv_gradients = mat2x3f(
        tube.axis * (line.y - line.x) / tube.length,
        cross(tube.axis, aside) / (TAU * max(dot(aside, aside), 1e-30)),
    );
    point.color = mix(fetch(rows, first + TUBE_COLOR_ROW), fetch(rows, first + TUBE_COLOR_ROW + 1u), along);
    return point;
}

// The tubes of a line overlap at its joints, which would show if it is see-through. So a point of one
// counts only if it is in neither neighbour. The ball that two have in common belongs to the first.
fn is_within_joint(rows: texture_2d<u32>, first: u32, point: vec3f) -> bool {
    let steps = vec2i(fetch(rows, first + TUBE_LINE_ROW).zw);
    let neighbours = vec2u(i32(first) + i32(ROWS_PER_TUBE) * steps);
    let before = ball_of_tube(load_tube(rows, neighbours.x), point);
    let after = ball_of_tube(load_tube(rows, neighbours.y), point);
    let own = ball_of_tube(load_tube(rows, first), point);
    let height = distance(point, own.xyz) - own.w;  // which is only rounding
    let is_in_before = distance(point, before.xyz) - before.w <= height;
    let is_in_after = distance(point, after.xyz) - after.w < height;
    return (steps.x != 0 && is_in_before) || (steps.y != 0 && is_in_after);
}

// The first end of a ray's span that is on the surface and beyond `t_min`; or else NO_SPAN.x.
fn first_of_span(span: vec2f, t_min: f32, are_hidden: vec2<bool>) -> f32 {
    let counts = (span > vec2f(t_min)) & !are_hidden & vec2<bool>(span.x < span.y);
    return select(select(NO_SPAN.x, span.y, counts.y), span.x, counts.x);
}
