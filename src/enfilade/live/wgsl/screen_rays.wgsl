// Screen-space ray tracing (after McGuire and Mara, 2014). The backdrop's alpha is the nearness of what each
// pixel shows. A ray is marched across that, in equal steps on the screen, until it is just behind it.

const SCREEN_STEPS = 12u;
const LEAST_STRIDE = 0.025;  // of the screen
const HALVINGS = 5u;
const THICKNESS = 0.12;  // that things are taken to have, over their distance

struct ScreenHit {
    position: vec3f,  // or if it is not found, the last point of the ray that nothing hides
    is_found: bool,   // the background counts, if the ray heads for a part of it that can be seen
    is_sky: bool,     // whether the background is what shows at that position
}

struct RayPoint {
    part: f32,  // of the way across the screen
    point: vec3f,
    behind: f32,
}

// How far a point is behind what its pixel shows, over that thing's distance; −1 against the background.
fn depth_behind(point: vec3f, level: f32) -> f32 {
    return nearness_shown(screen_uv(point), level) / nearness(point) - 1.0;
}

// At an outline, anti-aliasing and filtering blend two depths into a surface that is not there, which a lens
// magnifies into speckle. Four texels around the point find those two depths, and the closer match is taken.
fn nearness_shown(uv: vec2f, level: f32) -> f32 {
    let blended = backdrop_at(uv, level).a;
    let size = vec2f(textureDimensions(backdrop));
    let low = vec2u(clamp(uv * size - 1.5, vec2f(0.0), size - 1.0));
    let high = vec2u(clamp(uv * size + 1.5, vec2f(0.0), size - 1.0));
    let corners = vec4f(
        textureLoad(backdrop, low, 0).a,
        textureLoad(backdrop, high, 0).a,
        textureLoad(backdrop, vec2u(low.x, high.y), 0).a,
        textureLoad(backdrop, vec2u(high.x, low.y), 0).a,
    );
    let near = max(max(corners.x, corners.y), max(corners.z, corners.w));
    let far = min(min(corners.x, corners.y), min(corners.z, corners.w));
    let is_outline = level == 0.0 && near > (1.0 + THICKNESS) * far;
    return select(blended, select(far, near, 2.0 * blended > near + far), is_outline);
}

// `level` is the mip level to read, which softens the outlines that a frosted surface sees.
fn trace_screen(origin: vec3f, direction: vec3f, level: f32) -> ScreenHit {
    // Find where the ray leaves the frustum, or else is as good as at the horizon.
    let start = project(origin);
    let rate = view.clip_from_render * vec4f(direction, 0.0);
    let margins = (1.0 - view.insets) * start.w + vec4f(start.xy, -start.xy);
    let exits = margins / max(-((1.0 - view.insets) * rate.w + vec4f(rate.xy, -rate.xy)), vec4f(1e-20));
    let horizon = 300.0 * screen_height_at(origin);
    let end = clamp(min(min(exits.x, exits.y), min(exits.z, exits.w)), 0.0, horizon);
    let end_w = max(start.w + end * rate.w, 1e-4 * start.w);
    let span = distance(screen_uv(origin), screen_uv(origin + end * direction));
    let stride = clamp(LEAST_STRIDE / (span + 1e-6), 1.0 / f32(SCREEN_STEPS), 0.5);

    // March until a step goes behind something, and then halve that step a few times.
    var before = RayPoint(0.0, origin, 0.0);
    var after = before;
    var seen = before;
    var resume = before;
    var reach = 0.0;
    var halvings = 0u;  // that are left to do
    for (var step = 0u; step < SCREEN_STEPS + 2u * HALVINGS; step++) {
        let ahead = min(before.part + stride, 1.0);
        let part = select(ahead, 0.5 * (before.part + after.part), halvings > 0u);
        let point = origin + direction * (end * part * start.w / mix(end_w, start.w, part));
        let here = RayPoint(part, point, depth_behind(point, level));
        if halvings == 0u {
            // What is much nearer than the whole step is passed behind.
            reach = (1.0 + THICKNESS) * max(nearness(before.point) / nearness(point), 1.0) - 1.0;
            halvings = select(0u, HALVINGS + 1u, 0.0 < here.behind && here.behind < reach);
            resume = here;
        }
        if halvings > 0u && 0.0 < here.behind && here.behind < reach {
            after = here;
        } else {
            before = here;
        }

        // On a surface the two ends are now close. At an outline they are not, and the march goes on.
        if halvings == 1u && before.behind <= 0.0 && after.behind - before.behind < reach / 6.0 {
            let crossing = before.behind / (before.behind - after.behind);
            return ScreenHit(mix(before.point, after.point, crossing), true, false);
        }
        // If it came out from behind something already under the surface, the hit is hidden.
        if halvings == 1u && before.behind > 0.0 {
            return ScreenHit(mix(after.point, resume.point, 0.15), !HAS_LOCAL_PROBE, false);
        }
        if halvings <= 1u {
            before = resume;
        }
        if halvings == 0u && here.behind <= 0.0 {
            seen = here;
        }
        halvings = max(halvings, 1u) - 1u;
        if halvings == 0u && before.part > 0.999 {
            break;
        }
    }
    return ScreenHit(seen.point, end == horizon && seen.part > 0.999, seen.behind < -0.999);
}
