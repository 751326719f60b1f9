// Sampling one emitter for the path tracer, with the pdf that multiple importance sampling needs.
// The emitter may be behind a portal, so all that is known of it comes from the table of sources
// (see sources.py). Its kind of geometry does the sampling, in mesh space.

// #import trace/emitters

const ROWS_PER_EMITTER = 9u;
const ROWS_PER_EMITTER_FACE = 3u;

struct Emitter {
    mesh_from_render: mat3x4f,  // these two are by rows
    render_from_mesh: mat3x4f,
    radiance: vec3f,
    is_plain: bool,             // whether its radiance is the same all over
    kind: u32,
    shape: EmitterShape,
    instance: u32,
    faces: u32,                 // their first row
    face_count: u32,
}

fn load_emitter(block: u32, leaf: u32) -> Emitter {
    let row = block + fetch_bits(sources, block + 1u).z + ROWS_PER_EMITTER * leaf;
    let radiance_area = source_row(row + 6u);
    let parameters_kind = source_row(row + 7u);
    let words = fetch_bits(sources, row + 8u);
    var shape: EmitterShape;
    shape.parameters = parameters_kind.xyz;
    shape.area = radiance_area.w;
    return Emitter(
        source_matrix(row), source_matrix(row + 3u), radiance_area.rgb, words.w == 1u,
        u32(parameters_kind.w), shape, words.x, block + words.y, words.z,
    );
}

struct EmitterFace {
    corners: mat3x4f,
    index: u32,  // in the vertex buffer's faces
    u: f32,      // what is left of the random number, stretched to [0, 1)
}

// Choose a face in proportion to its area, by bisection of the cumulative distribution function.
// The three spare numbers of a face's corners are that CDF before it, its own pmf, and its index.
fn sample_emitter_face(emitter: Emitter, u: f32) -> EmitterFace {
    var low = 0u;
    for (var step = 1u << firstLeadingBit(max(emitter.face_count, 2u) - 1u); ; step >>= 1u) {
        let next = min(low + step, max(emitter.face_count, 1u) - 1u);
        low = select(low, next, source_row(emitter.faces + ROWS_PER_EMITTER_FACE * next).w <= u);
        if step == 1u {
            break;
        }
    }
    let corners = source_matrix(emitter.faces + ROWS_PER_EMITTER_FACE * low);
    return EmitterFace(corners, u32(corners[2].w), saturate((u - corners[0].w) / corners[1].w));
}

struct EmitterSample {
    direction: vec3f,
    pdf: f32,
    distance: f32,
    face: u32,
}

fn sample_emitter(emitter: Emitter, origin: vec3f, u: vec2f) -> EmitterSample {
    // Choose a face, if it has many, and then a point.
    var shape = emitter.shape;
    var face = EmitterFace(shape.corners, 0u, u.x);
    if EMITTERS_HAVE_FACES && emitter.face_count > 0u {
        face = sample_emitter_face(emitter, u.x);
        shape.corners = face.corners;
    }
    let viewer = vec4f(origin, 1.0) * emitter.mesh_from_render;
    let sample = sample_shape_emitter(emitter.kind, shape, viewer, vec2f(face.u, u.y));

    // Stop short by as much as rounding may move the surface, which is more at a glancing angle.
    let span = vec4f(sample.offset, 0.0) * emitter.render_from_mesh;
    let far = length(span);
    let cosine = abs(dot(unit(sample.offset), sample.normal));
    let margin = min(2e-5 * (far + length(origin)) / max(cosine, 1e-3), 2e-3 * far);
    let pdf = emitter_pdf(emitter, origin, unit(span), far, sample.normal);
    return EmitterSample(unit(span), pdf, far - margin, face.index);
}

// Per unit of solid angle in render space. `normal` is that of the emitter's front, in mesh space.
// It shines from there only, so from behind the pdf is 0.
fn emitter_pdf(emitter: Emitter, origin: vec3f, direction: vec3f, distance: f32, normal: vec3f) -> f32 {
    let rows = emitter.mesh_from_render;
    let linear = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let mesh_direction = linear * direction;
    let sample = ShapeSample(mesh_direction * distance, normal);
    let pdf = shape_emitter_pdf(emitter.kind, emitter.shape, vec4f(origin, 1.0) * rows, sample);
    return select(0.0, pdf * solid_angle_jacobian(linear, mesh_direction), dot(sample.offset, normal) < 0.0);
}

// The radiance of an emitter that is not plain, at the end of a shadow ray. The ray is cut short there.
fn emitted_along(source: LightSample, ray: ptr<function, Ray>) -> vec3f {
    let inward = mesh_from_render(source.instance);
    let origin = inward * vec4f((*ray).origin, 1.0);
    let mesh_ray = Ray(origin, (*ray).t_max, inward * vec4f((*ray).direction, 0.0), (*ray).width);
    let point = emitter_point(source.instance, source.face, mesh_ray, (*ray).direction, (*ray).width);
    (*ray).t_max = min((*ray).t_max, distance((*ray).origin, point.position));
    return point.radiance;
}
