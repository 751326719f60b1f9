// Two-surface refraction in screen space. A ray is bent into a solid by Snell's law, followed to where it
// leaves, and bent again. What it then meets is found in the backdrop, or failing that in the probe.

// #import live/screen_rays

const ESCAPING = 0.6;  // of the light that is still inside when it is no longer followed

// A ray's way through a solid.
struct Passage {
    origin: vec3f,     // where it leaves
    direction: vec3f,  // and in which direction
    inside: f32,       // how far it has gone in the medium
    stays_inside: bool,
    inclusion: vec3f,  // then, unless it is a sheet, a point whose pixel shows what it meets
    is_reflected: bool,
    reflectance: f32,  // of the face by which it leaves
    reflected: vec3f,  // and the direction in which that part goes on
}

// The radiance that comes through the surface, and in alpha the coverage of `with_background`.
fn refracted_light(m: Material, s: Surface) -> vec4f {
    let passage = passage_through(m, s);

    // Find what the ray meets. Each face of rough glass scatters it by about alpha × (ior − 1).
    let spread = select(0.0, 1.5 * ggx_alpha(m.roughness) * abs(m.ior - 1.0), is_frosted(m));
    var hit = guessed_hit(passage);
    if TRACES_SCREEN {
        let level = log2(max(blur_in_texels(passage.origin, spread * BLUR_DISTANCE), 1.0));
        hit = trace_screen(passage.origin, passage.direction, level);
    }
    if TRACES_SCREEN && IS_SHEET && !hit.is_found {
        // A sheet may reach off the screen, whose edge would smear. What is straight behind serves there.
        let behind = backdrop_at(screen_uv(s.position), 0.0).a;
        let depth = 1.0 / max(behind, 1e-3 * nearness(s.position)) - 1.0 / nearness(s.position);
        let slant = dot(s.view, s.normal) / max(-dot(passage.direction, s.normal), 0.01);
        hit = ScreenHit(s.position - depth * slant * s.view, false, behind == 0.0);
    }
    if passage.stays_inside && !IS_SHEET && !hit.is_found {
        hit = ScreenHit(passage.inclusion, true, false);
    }
    let beyond = distance(hit.position, passage.origin);
    let blur = spread * (0.7 * passage.inside + beyond);
    var found = with_background(blurred_backdrop(hit.position, blur), hit.position);

    // A probe of the sky alone is no better than the nearest thing that is on the screen.
    let is_on_screen = hit.is_found || !(HAS_LOCAL_PROBE || hit.is_sky);
    let shows_other_sky = HAS_OWN_BACKDROP && passage.is_reflected && hit.is_sky;
    let footprint = min(0.5 * (length(normal_change[0]) + length(normal_change[1])), 0.1);
    let around = sky_or_surroundings(passage, max(spread, footprint));
    let coverage = f32(HAS_COVERAGE && passage.is_reflected);
    found = select(vec4f(around, coverage), found, is_on_screen && !shows_other_sky);

    // What the last face reflects goes on inside, and leaves in some other direction.
    let scattered = surroundings(passage.reflected, max(spread, 2.0 * footprint)).rgb;
    let radiance = mix(found.rgb, ESCAPING * scattered, passage.reflectance);
    let in_medium = passage.inside + select(0.0, beyond, passage.stays_inside);
    let fog = fog_before(s.position).rgb;  // which the backdrop has, and the medium does not absorb
    return vec4f(mix(fog, radiance, beer_lambert(m.absorption, in_medium)), found.a);
}

// Where the screen is not traced, things are taken to be half a screen away.
fn guessed_hit(passage: Passage) -> ScreenHit {
    let point = passage.origin + 0.5 * screen_height_at(passage.origin) * passage.direction;
    let is_on_screen = all(abs(screen_uv(point) - 0.5) < vec2f(0.5));
    return ScreenHit(point, is_on_screen && !passage.is_reflected, true);
}

fn passage_through(m: Material, s: Surface) -> Passage {
    let pixel_width = screen_height_at(s.position) / f32(textureDimensions(backdrop).y);
    var p = Passage(s.position, -s.view, 0.0, s.front, s.position, false, 0.0, -s.view);
    let inwards = refract(-s.view, s.normal, 1.0 / relative_ior(m, s));
    p.direction = select(inwards, p.direction, all(inwards == vec3f(0.0)));
    if IS_SHEET {
        return p;
    }
    for (var reflections = 0u; reflections <= INTERNAL_REFLECTIONS; reflections++) {
        var exit = exit_from(p.origin, p.direction, pixel_width);
        // A face that the eye cannot see is taken to be parallel to the first.
        if all(exit.normal == vec3f(0.0)) {
            let depth = dot(s.position - p.origin, s.normal) / max(dot(p.direction, s.normal), 0.05);
            exit = Exit(max(depth, 0.0), s.normal * sign(dot(p.direction, s.normal)));
        }

        // Something opaque may be embedded in the solid.
        let point = p.origin + exit.distance * p.direction;
        if TRACES_SCREEN && reflections == 0u && is_behind_inclusion(point, s.position) {
            p.inclusion = point;
            return p;
        }

        // Refract out, unless the reflection is total.
        p.origin = point;
        p.inside += exit.distance;
        p.reflected = reflect(p.direction, exit.normal);
        p.reflectance = fresnel_dielectric(dot(p.direction, exit.normal), 1.0 / m.ior);
        let outwards = refract(p.direction, -exit.normal, m.ior);
        if any(outwards != vec3f(0.0)) {
            p.direction = outwards;
            break;
        }
        p.direction = p.reflected;
        p.is_reflected = true;
    }
    p.stays_inside = false;
    return p;
}

// Whether the backdrop shows something between the depth of the way in and that of the way out.
fn is_behind_inclusion(exit: vec3f, entry: vec3f) -> bool {
    let shown = backdrop_at(screen_uv(exit), 0.0).a;
    return 1.004 * nearness(exit) < shown && shown < nearness(entry);
}

// A scene may show one background, and reflect another. Refraction alone sees the first.
fn sky_or_surroundings(passage: Passage, blur: f32) -> vec3f {
    let found = surroundings(parallax_corrected(passage.origin, passage.direction), blur);
    if HAS_OWN_BACKDROP && !passage.is_reflected && view.is_reflection == 0.0 {
        return select(found.rgb, background(passage.direction), found.a == 0.0);
    }
    return found.rgb;
}
