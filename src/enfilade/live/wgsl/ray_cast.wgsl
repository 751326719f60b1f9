// What the kinds share that the rasteriser draws by ray casting. Their triangles are only a proxy,
// which covers the thing on the screen. Each fragment finds the surface along its own ray, and writes
// the depth of what it finds.

const IS_ONE_SIDED = true;  // one fragment stands for the way in and the way out
const COLLAPSED = vec4f(2.0, 2.0, 0.0, 1.0);  // the clip position of a proxy that is not wanted

struct Shaded {
    @location(0) light: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn shaded(light: vec4f, s: Surface) -> Shaded {
    return Shaded(light, depth_of(s));
}

fn fragment_depth(f: Fragment, s: Surface) -> f32 {
    return depth_of(s);
}

// A proxy is never cut off by depth: the ray sees to that.
fn project_proxy(position: vec3f) -> vec4f {
    let clip = project(position);
    return vec4f(clip.xy, 0.5 * clip.w - 1e-6 * view.eye.w, clip.w);
}

// The rows of an affine matrix's inverse, to be applied as `vector * rows`.
fn inverse_rows(matrix: mat4x3f) -> mat3x4f {
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]);
    let rows = normal_matrix(linear) * (1.0 / max(abs(determinant(linear)), 1e-37));
    let shift = -(matrix[3] * rows);
    return mat3x4f(vec4f(rows[0], shift.x), vec4f(rows[1], shift.y), vec4f(rows[2], shift.z));
}

struct EyeRay {
    origin: vec3f,
    direction: vec3f,
    t_min: f32,    // where it passes the clip plane and the portal that it looks out of
    dx: mat2x3f,   // how the origin and the direction differ at the next pixel
    dy: mat2x3f,
}

// The ray through a point of a proxy. It starts at the eye; parallel ones start on the clip plane.
fn eye_ray(position: vec3f) -> EyeRay {
    let direction = normalize(view.eye.w * position - view.eye.xyz);
    let rate = dot(view.clip_plane.xyz, direction);
    let on_plane = position - direction * dot(view.clip_plane, vec4f(position, 1.0)) / rate;
    let origin = select(on_plane, view.eye.xyz, view.eye.w > 0.0);
    let past_plane = select(3e38, -dot(view.clip_plane, vec4f(origin, 1.0)) / rate, rate > 0.0);
    let past_exit = (1.0 - dot(view.exit, vec4f(origin, 1.0))) / dot(view.exit.xyz, direction);
    return EyeRay(
        origin,
        direction,
        max(past_plane, select(0.0, past_exit, dot(view.exit.xyz, direction) > 0.0)),
        mat2x3f(dpdx(origin), dpdx(direction)),
        mat2x3f(dpdy(origin), dpdy(direction)),
    );
}

// The surface at `t` along the ray, whose front faces `outward`.
fn surface_along(ray: EyeRay, t: f32, outward: vec3f) -> Surface {
    var s: Surface;
    s.position = ray.origin + t * ray.direction;
    s.shadow_position = s.position;
    s.view = -ray.direction;
    s.reflected = view.is_reflection;
    s = face_viewer(s, unit(outward), vec3f(0.0));

    // Ray differentials: the next pixel's ray, followed to the plane that touches the surface here.
    let slant = ray.direction / min(dot(ray.direction, s.geometric), -1e-4);
    let aside = mat2x3f(ray.dx * vec2f(1.0, t), ray.dy * vec2f(1.0, t));
    s.dx.position = aside[0] - slant * dot(aside[0], s.geometric);
    s.dy.position = aside[1] - slant * dot(aside[1], s.geometric);
    return s;
}
