// A field is drawn as the far side of the box round it. Each fragment marches its own ray through
// the box, and takes the depth of what it finds.

const IS_ONE_SIDED = true;  // one fragment stands for the way in and the way out

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Interpolated for each sample, which makes multisampling run the whole shader for each.
    @location(0) @interpolate(perspective, sample) position: vec3f,
    @location(1) @interpolate(flat) record: vec4u,
    @location(2) @interpolate(flat) inward_x: vec4f,  // the rows of the matrix to mesh space
    @location(3) @interpolate(flat) inward_y: vec4f,
    @location(4) @interpolate(flat) inward_z: vec4f,
    @location(5) @interpolate(flat) scale: vec3f,     // and from there to the object's own space
    @location(6) @interpolate(flat) offset: vec4f,
}

struct Shaded {
    @location(0) light: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(v: Vertex) -> Fragment {
    let matrix = render_from_mesh(v);
    let position = matrix * vec4f(v.position_u.xyz, 1.0);
    let linear = mat3x3f(matrix[0], matrix[1], matrix[2]);
    let rows = normal_matrix(linear) * (1.0 / abs(determinant(linear)));
    let shift = -(matrix[3] * rows);

    // The near side is collapsed. The far side is never cut off by depth: the march sees to that.
    let is_near = dot(rows * v.normal_v.xyz, view.eye.xyz - view.eye.w * position) > 0.0;
    let clip = project(position);
    let unclipped = vec4f(clip.xy, 0.5 * clip.w - 1e-6 * view.eye.w, clip.w);
    return Fragment(
        select(unclipped, vec4f(2.0, 2.0, 0.0, 1.0), is_near),
        position,
        vec4u(v.record.yzw, 0u),
        vec4f(rows[0], shift.x),
        vec4f(rows[1], shift.y),
        vec4f(rows[2], shift.z),
        item_row(v, 4u),
        fetch(table, 6u * v.record.x + 5u),
    );
}

fn surface_of(f: Fragment, anticlockwise: bool) -> Seen {
    // The ray starts at the eye; parallel ones start on the clip plane. Nothing before that counts.
    let direction = normalize(view.eye.w * f.position - view.eye.xyz);
    let rate = dot(view.clip_plane.xyz, direction);
    let on_plane = f.position - direction * dot(view.clip_plane, vec4f(f.position, 1.0)) / rate;
    let origin = select(on_plane, view.eye.xyz, view.eye.w > 0.0);
    let past_plane = select(NOWHERE, -dot(view.clip_plane, vec4f(origin, 1.0)) / rate, rate > 0.0);
    let past_exit = (1.0 - dot(view.exit, vec4f(origin, 1.0))) / dot(view.exit.xyz, direction);
    let first = max(past_plane, select(0.0, past_exit, dot(view.exit.xyz, direction) > 0.0));
    let dx = mat2x3f(dpdx(origin), dpdx(direction));
    let dy = mat2x3f(dpdy(origin), dpdy(direction));

    let inward = mat3x4f(f.inward_x, f.inward_y, f.inward_z);
    let start = vec4f(origin, 1.0) * inward;
    let way = vec4f(direction, 0.0) * inward;
    let inside = span_in_box(start, way);
    var probe = Probe(
        start * f.scale + f.offset.xyz,
        way * f.scale,
        vec2f(max(inside.x, first), inside.y),
        vec2f(length(dy[0]), length(dy[1])),
    );
    let field = load_field(f.record.z);
    var distance = march(field, probe);
    if SEES_BACKS && f.record.y == BACK_ONLY && distance < NOWHERE {
        // A see-through field is drawn twice, and for its back the ray goes on through it.
        let speed = length(probe.direction);
        let width = dot(probe.width, vec2f(1.0, distance)) * speed;
        probe.span.x = distance + 4.0 * tolerance(field, width) / speed;
        distance = march(field, probe);
    }
    let is_there = distance < NOWHERE;
    let t = select(inside.y, distance, is_there);
    let width = dot(probe.width, vec2f(1.0, t)) * length(probe.direction);
    let found = settle(field, probe.origin + t * probe.direction, width);

    var s: Surface;
    let uv_from_local = uv_axes(found.normal);
    s.position = origin + t * direction;
    s.covered = s.position;
    s.local = found.point;
    s.uv = found.point * uv_from_local;
    s.view = -direction;
    s.reflected = view.purpose.y;
    s = face_viewer(s, unit((inward * (found.normal * f.scale)).xyz), vec3f(0.0));

    // The next pixel's ray, followed to the plane that touches the surface here.
    let slant = direction / min(dot(direction, s.geometric), -1e-4);
    let aside = mat2x3f(dx * vec2f(1.0, t), dy * vec2f(1.0, t));
    let steps = mat2x3f(
        aside[0] - slant * dot(aside[0], s.geometric),
        aside[1] - slant * dot(aside[1], s.geometric),
    );
    let local_x = vec4f(steps[0], 0.0) * inward * f.scale;
    let local_y = vec4f(steps[1], 0.0) * inward * f.scale;
    s.dx = Change(steps[0], local_x, local_x * uv_from_local);
    s.dy = Change(steps[1], local_y, local_y * uv_from_local);
    return Seen(s, is_there, f.offset.w);
}

fn shaded(light: vec4f, s: Surface) -> Shaded {
    return Shaded(light, depth_of(s));
}
