// Each glowing face or shape: the sum of chances up to it, its chance, its instance and its face.
@group(0) @binding(21) var emitters: texture_2d<u32>;

struct Emitter {
    span: vec3f,   // to just short of a point on a glowing object
    light: vec3f,  // what white paper that faced it would show, if all the light came from there
}

fn sample_emitter(start: vec3f, width: f32, random: vec2f) -> Emitter {
    // Find by bisection the emitter whose share of [0, 1) holds the number, then reuse the number.
    var low = 0u;
    var high = max(EMITTER_COUNT, 1u) - 1u;
    for (var step = 0u; step < 32u && low < high; step++) {
        let middle = (low + high) / 2u;
        let is_later = fetch(emitters, middle).x <= random.x;
        low = select(low, middle + 1u, is_later);
        high = select(middle, high, is_later);
    }
    let entry = fetch_bits(emitters, low);
    let chance = max(bitcast<f32>(entry.y), 1e-30);
    let u = vec2f(saturate(1.0 - (bitcast<f32>(entry.x) - random.x) / chance), random.y);
    let instance = entry.z;

    // A point in mesh space, and its normal, as long as the area that the point stands for.
    let viewer = mesh_from_render(instance) * vec4f(start, 1.0);
    var point: vec3f;
    var area: vec3f;
    if is_mesh(instance) {
        let corners = corner_rows(entry.w, 0u);
        point = (corners * sample_triangle(u)).xyz;
        area = 0.5 * cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz);
    } else if is_plane(instance) {
        // An endless plane fills half the sky: pick a direction, and see where it lands.
        let way = sample_cap(u, 1e-3);
        let distance = abs(viewer.y) / way.z;
        point = vec3f(viewer.x + distance * way.x, 0.0, viewer.z + distance * way.y);
        area = vec3f(0.0, TAU * distance * distance / way.z, 0.0);
    } else if is_field(instance) {
        // Aim at the ball round its box, and march. The area is then square to the ray.
        let sine2 = 3.0 / dot(viewer, viewer);
        let lowest = select(-1.0, sqrt(saturate(1.0 - sine2)), sine2 < 1.0);
        let way = frame_around(unit(vec3f(1e-9) - viewer)) * sample_cap(u, lowest);
        let stretch = length(render_from_mesh(instance) * vec4f(way, 0.0));
        let ray = Ray(viewer, ENDLESS, way, width / stretch);
        let distance = distance_to_field(instance, ray, ENDLESS);
        point = viewer + select(0.0, distance, distance < NOWHERE) * way;
        area = way * TAU * (1.0 - lowest) * dot(point - viewer, point - viewer);
    } else {
        // Only a cap of the sphere can be seen.
        let horizon = min(inverseSqrt(dot(viewer, viewer)), 1.0);
        point = frame_around(unit(viewer)) * sample_cap(u, horizon);
        area = point * TAU * (1.0 - horizon);
    }

    let m = render_from_mesh(instance);
    let back = start - m * vec4f(point, 1.0);
    let there = interaction_at(instance, entry.w, point, unit(back), width, 0.0);
    let seen = abs(dot(normal_matrix(mat3x3f(m[0], m[1], m[2])) * area, unit(back)));
    let solid_angle = seen / max(dot(back, back) * chance, 1e-30);
    let light = emitted(there.material, there.surface) * solid_angle / PI;
    let span = (there.surface.position + there.clearance - start) * 0.9999;
    return Emitter(span, select(vec3f(0.0), light, there.material.model == EMISSIVE));
}
