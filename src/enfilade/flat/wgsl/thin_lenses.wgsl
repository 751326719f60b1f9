// Ideal thin lenses. One is a line with no inside, so it is not sphere traced. A ray that crosses it at
// height y has y / f taken off its slope, which brings all rays from one point to another. An ideal
// mirror is such a lens that also turns the ray back.

struct ThinLens {
    position: vec2f,
    axis: vec2f,
    power: f32,  // 1 / f
    radius: f32,
    epsilon: f32,  // What is nearer than this to its plane touches it.
    is_mirror: bool,
}

fn thin_lens(n: u32) -> ThinLens {
    let pose = fetch(table, FIRST_THIN_LENS + 2u * n);
    let sizes = fetch(table, FIRST_THIN_LENS + 2u * n + 1u);
    return ThinLens(pose.zw, pose.xy, sizes.x, sizes.y, sizes.z, sizes.w > 0.0);
}

// With x along the lens's axis.
fn in_frame_of(lens: ThinLens, v: vec2f) -> vec2f {
    return rotate(v, vec2f(lens.axis.x, -lens.axis.y));
}

struct LensHit {
    t: f32,
    point: vec2f,
}

// The first lens that a ray crosses in a span, but for those that touch either end of it. If there is
// none, t is the end of the span.
fn closest_thin_lens(ray: Ray, span: vec2f) -> LensHit {
    var hit = LensHit(span.y, vec2f(0.0));
    for (var n = 0u; n < THIN_LENS_COUNT; n++) {
        let lens = thin_lens(n);
        let origin = in_frame_of(lens, ray.origin - lens.position);
        let direction = in_frame_of(lens, ray.direction);
        let x = origin.x + span * direction.x;
        if min(x.x, x.y) < -lens.epsilon && max(x.x, x.y) > lens.epsilon {
            let t = -origin.x / direction.x;
            let y = origin.y + t * direction.y;
            if t < hit.t && abs(y) <= lens.radius {
                hit = LensHit(t, lens.position + y * left_of(lens.axis));
            }
        }
    }
    return hit;
}

fn touches(lens: ThinLens, point: vec2f) -> bool {
    let at = in_frame_of(lens, point - lens.position);
    return abs(at.x) <= lens.epsilon && abs(at.y) <= lens.radius + lens.epsilon;
}

// The path after a lens or mirror that it meets at a point.
fn bend(path: PathState, lens: ThinLens, point: vec2f) -> PathState {
    let y = in_frame_of(lens, point - lens.position).y;
    let direction = in_frame_of(lens, path.ray.direction);
    // A mirror that is concave from the front is convex from behind.
    let run = select(abs(direction.x), direction.x, lens.is_mirror);
    let bent = vec2f(select(direction.x, -direction.x, lens.is_mirror), direction.y - run * y * lens.power);
    // It keeps the power, and the spread of slopes, d(tan θ) = d(sin θ) / cos³ θ. So the radiance that
    // path tracing carries changes by the cube of the ratio of the cosines.
    let ratio = 1.0 / length(bent);
    let weight = select(ratio * ratio * ratio, 1.0, IS_LIGHT_TRACING);
    return PathState(Ray(path.ray.origin, rotate(normalize(bent), lens.axis)), weight * path.throughput, path.medium);
}

// Each lens that a point lies on bends the path, so lenses that touch add their powers.
fn through_thin_lenses(before: PathState, point: vec2f) -> PathState {
    var path = before;
    for (var n = 0u; n < THIN_LENS_COUNT; n++) {
        let lens = thin_lens(n);
        if !lens.is_mirror && touches(lens, point) {
            path = bend(path, lens, point);
        }
    }
    return path;
}

// The number of one that a point lies on, or NONE.
fn thin_mirror_at(point: vec2f) -> u32 {
    var found = NONE;
    for (var n = 0u; n < THIN_LENS_COUNT; n++) {
        let lens = thin_lens(n);
        found = select(found, n, lens.is_mirror && touches(lens, point));
    }
    return found;
}
