// Sampling a ray that leaves a source of light, as pbrt's `SampleLe` does: from a beam, from the surface
// of an emissive primitive, or from infinitely far away for the ambient light.
// #import flat/perturbation

struct EmissionSample {
    ray: Ray,
    vertex: vec2f,  // just behind the source, so that a detector which lies on it counts its light
    medium: u32,
    spectrum: vec4f,
    weight: f32,  // by which to multiply the spectrum, for watts; 0 if there is no ray
    first_hit: KnownHit,
}

fn sample_beam(source: Source, u: vec2f) -> EmissionSample {
    let pose = fetch(table, source.row);  // the middle of its slit, and its axis
    let axis = pose.zw;
    let width = fetch(table, source.row + 1u).x;
    let spread = fetch(table, source.row + 1u).y;
    // Given rays are evenly spaced in position and angle at once, as a fan would be drawn.
    let angle = (select(u.y, u.x, IS_GIVEN) - 0.5) * spread;
    let direction = select(normalize(rotate(axis, vec2f(cos(angle), sin(angle)))), axis, angle == 0.0);
    let point = pose.xy + (u.x - 0.5) * width * left_of(axis);
    let behind = 2.0 * ROUNDING * (abs(pose.x) + abs(pose.y) + width) + 1e-14 * scene_size().view;
    let ray = Ray(off_any_surface(point, axis), direction);
    return EmissionSample(ray, point - behind * axis, medium_at(ray.origin), fetch(table, source.row + 2u), 1.0, NO_KNOWN_HIT);
}

// A ray of the host's: its origin, and its direction.
fn emission_along(row: vec4f) -> EmissionSample {
    let ray = Ray(off_any_surface(row.xy, row.zw), row.zw);
    return EmissionSample(ray, row.xy, medium_at(ray.origin), vec4f(1.0, 1.0, 1.0, 0.0), 1.0, NO_KNOWN_HIT);
}

// A distance field gives no way to pick a point of its surface. But a diffuse emitter has the same
// radiance along every line that leaves it. So sample a line across its bounding circle, and look back
// along that for the surface. Looking from the circle finds the light that leaves for good. Looking
// from a point within it finds the light that crosses a concavity, from one wall to another.
fn sample_emitter(source: Source, u: vec2f, v: vec2f) -> EmissionSample {
    // Sample the line, and the eye on it.
    let shape = shape_of(source.primitive);
    let circle = fetch(table, source.row).xyz;
    let is_concave = fetch(table, source.row).w == 0.0 && !IS_GIVEN;
    let line = sample_line(circle, u);
    let half_chord = max(span_in_circle(circle, line).y, 0.0);
    let is_within = is_concave && v.x < 0.5;
    let eye = select(half_chord, sample_offset(circle, half_chord, v.y), is_within);

    // Look both ways from the eye. The loop has the sphere tracer compiled only once.
    var behind: Crossing;
    var ahead: Crossing;
    for (var sense = -1.0; sense < 2.0; sense += 2.0) {
        behind = ahead;
        let ray = Ray(line.origin, sense * line.direction);
        ahead = trace_shape(shape.field.family, source.primitive, ray, vec2f(sense * eye, half_chord));
    }
    let is_found = behind.t < NOWHERE && is_within == (ahead.t < NOWHERE) && behind.side > 0.0;

    // Divide by the pdf. A wide concavity is the likelier to hold the eye.
    var surface = surface_point_near(source.primitive, behind.local);
    let width = warped_offset(circle, min(behind.t, half_chord)) + warped_offset(circle, min(ahead.t, half_chord));
    let whole = max(2.0 * warped_offset(circle, half_chord), 1e-30);
    let eye_chance = max(width, 0.1 * warped_offset(circle, surface.epsilon)) / whole;
    let weight = inverse_line_pdf(circle, line) * select(1.0, 2.0, is_concave) / select(1.0, max(eye_chance, 1e-7), is_within);

    // A fractal has no normal to speak of, and which of its filaments a ray hits depends on where its
    // steps fall. So its light goes back exactly the way that the eye looked, as far as that saw.
    var first_hit = NO_KNOWN_HIT;
    if shape.is_fractal {
        surface = SurfacePoint(line.origin - min(behind.t, half_chord) * line.direction, line.direction, 0.0, false);
        first_hit = KnownHit(source.primitive, select(NOWHERE, behind.t + ahead.t, is_within && is_found));
    }

    // It emits where the surface is its own, and not hidden within another primitive.
    var inside = NONE;
    var outside = NONE;
    for (var sense = -1.0; sense < 2.0; sense += 2.0) {
        inside = outside;
        outside = medium_beside(surface.point, sense * surface.normal, surface.epsilon);
    }
    outside = select(outside, NONE, shape.is_fractal && outside == source.primitive);
    let is_own = higher_priority(inside, source.primitive) == source.primitive
        && higher_priority(outside, source.primitive) != outside;
    let emits = is_found && is_own && dot(surface.normal, line.direction) > 0.0;
    let offset = surface.epsilon * surface.normal;
    let spectrum = primitive_row(source.primitive, EMISSION);
    let ray = Ray(surface.point + offset, line.direction);
    return EmissionSample(ray, surface.point - offset, outside, spectrum, select(0.0, weight, emits), first_hit);
}

// The ray's origin is among the primitives, where float32 is finest, but it begins far before that.
fn sample_ambient_light(u: vec2f) -> EmissionSample {
    let targets = targets_from(vec2f(scene_size().far));
    let chosen = choose_target(targets, u.y);
    let line = sample_line(chosen.circle, vec2f(u.x, chosen.u));
    let pdf = target_pdf(targets, line, chosen.index, true);
    return EmissionSample(line, line.origin, NONE, fetch(table, AMBIENT_ROW), 1.0 / pdf, NO_KNOWN_HIT);
}
