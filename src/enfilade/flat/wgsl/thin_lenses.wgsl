// Ideal thin lenses. One is a line with no inside, so it is not sphere traced. A ray that crosses it at
// height y has y / f taken off its slope, which brings all rays from one point to another.

struct ThinLens {
    position: vec2f,
    axis: vec2f,
    power: f32,  // 1 / f
    radius: f32,
    epsilon: f32,  // What is nearer than this to its plane touches it.
}

fn thin_lens(n: u32) -> ThinLens {
    let pose = fetch(table, FIRST_THIN_LENS + 2u * n);
    let sizes = fetch(table, FIRST_THIN_LENS + 2u * n + 1u);
    return ThinLens(pose.zw, pose.xy, sizes.x, sizes.y, sizes.z);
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

// A path, bent by each lens that a point lies on. So lenses that touch add their powers.
fn through_thin_lenses(before: PathState, point: vec2f) -> PathState {
    var path = before;
    for (var n = 0u; n < THIN_LENS_COUNT; n++) {
        let lens = thin_lens(n);
        let at = in_frame_of(lens, point - lens.position);
        if abs(at.x) <= lens.epsilon && abs(at.y) <= lens.radius + lens.epsilon {
            let direction = in_frame_of(lens, path.ray.direction);
            let bent = direction - vec2f(0.0, abs(direction.x) * at.y * lens.power);
            path.ray.direction = rotate(normalize(bent), lens.axis);
            // The lens keeps power, and the spread of slopes, d(tan θ) = d(sin θ) / cos³ θ. So the
            // radiance that path tracing carries changes by the cube of the ratio of the cosines.
            let ratio = 1.0 / length(bent);
            path.throughput *= select(ratio * ratio * ratio, 1.0, IS_LIGHT_TRACING);
        }
    }
    return path;
}
