// Sampling the emitters for Whitted's tracer. One face or exact shape is chosen from a table of all
// of them, by inverting its cumulative distribution function (CDF), and then a point of that.

// #import trace/emitters

@group(0) @binding(21) var emitters: texture_2d<u32>;

// A row of the table; see emitters.py.
struct EmitterEntry {
    cdf: f32,   // the probability of this entry and all before it
    area: f32,  // in mesh space
    instance: u32,
    face: u32,
}

fn load_emitter_entry(index: u32) -> EmitterEntry {
    let words = fetch_bits(emitters, index);
    return EmitterEntry(bitcast<f32>(words.x), bitcast<f32>(words.y), words.z, words.w);
}

struct EmitterSample {
    span: vec3f,   // from the point to be lit, to just short of the emitter
    light: vec3f,  // radiance over π × pdf: what white paper that faced it would show
}

fn sample_emitter(origin: vec3f, cone_width: f32, u: vec2f) -> EmitterSample {
    // Find by bisection the entry whose interval of [0, 1) holds u.x, and stretch u.x to use again.
    var low = 0u;
    var high = max(EMITTER_COUNT, 1u) - 1u;
    var cdf_before = 0.0;
    for (var step = 0u; step < 32u && low < high; step++) {
        let middle = (low + high) / 2u;
        let cdf = load_emitter_entry(middle).cdf;
        cdf_before = select(cdf_before, cdf, cdf <= u.x);
        low = select(low, middle + 1u, cdf <= u.x);
        high = select(middle, high, cdf <= u.x);
    }
    let entry = load_emitter_entry(low);
    let pmf = max(entry.cdf - cdf_before, 1e-30);
    let remapped = vec2f(saturate((u.x - cdf_before) / pmf), u.y);

    // Let its kind of geometry choose a point, in mesh space.
    var shape: EmitterShape;
    shape.parameters = shape_parameters(entry.instance);
    shape.area = entry.area;
    let kind = kind_of(entry.instance);
    shape.corners = corners_of_shape(kind, entry.face);
    let inward = mesh_from_render(entry.instance);
    let viewer = inward * vec4f(origin, 1.0);
    let sample = sample_shape_emitter(kind, shape, viewer, remapped);

    // Carry the sample into render space, and see what is emitted there.
    let span = render_from_mesh(entry.instance) * vec4f(sample.offset, 0.0);
    let linear = mat3x3f(inward[0], inward[1], inward[2]);
    let jacobian = solid_angle_jacobian(linear, linear * unit(span));
    let pdf = pmf * shape_emitter_pdf(kind, shape, viewer, sample) * jacobian;
    let ray = Ray(viewer, 1.0, sample.offset, cone_width / length(span));
    let point = emitter_point(entry.instance, entry.face, ray, unit(span), cone_width);
    let light = select(vec3f(0.0), point.radiance / (PI * pdf), pdf > 0.0);
    return EmitterSample((point.position - origin) * 0.9999, light);
}
