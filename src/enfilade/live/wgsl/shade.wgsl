// The colour of a fragment. The generated `direct_light` adds up `lamp_light` over the lamps.

// Parts this opaque are drawn with the solid things, and hide what is behind them.
const SOLID = 0.995;
const TAKES_LIGHT = HAS_DIFFUSE || HAS_PHONG || HAS_BLINN_PHONG || HAS_PBR || HAS_GLASS
    || HAS_TOON || HAS_SHADED;
const BRIGHTEST = 6e4;  // that a 16-bit float holds

// The addend is always 0. Mesa's Vulkan driver bakes much-used uniforms at known places into the
// shader, and would compile it again, and leak it, at every frame.
fn lamp_at(index: u32) -> Lamp {
    return lamps[index + u32(view.eye.w > 2.0)];
}

// The light of soft lamps is pooled over each 2×2 block of pixels, which have taken different taps
// of the shadow maps. These are its sums over the lamps, with their shadows and without.
var<private> pooled_shadowed: vec3f;
var<private> pooled_unshadowed: vec3f;

fn incident_light(lamp: Lamp, kind: u32, s: Surface) -> IncidentLight {
    if kind == AREA {
        return area_light(lamp, s.position, s.normal);
    }
    return punctual_light(lamp, kind == SUN, s.position);
}

// The part of a lamp's light that is not pooled.
fn lamp_light(lamp: Lamp, sort: Sort, m: Material, s: Surface, pixel: vec2f) -> vec3f {
    let arriving = incident_light(lamp, sort.kind, s);
    if HAS_TOON && SMOOTHS_EDGES {
        let here = irradiance_aside(lamp, sort, s, vec3f(0.0), vec3f(0.0));
        lamp_spread = abs(irradiance_aside(lamp, sort, s, s.dx.position, normal_change[0]) - here)
            + abs(irradiance_aside(lamp, sort, s, s.dy.position, normal_change[1]) - here);
    }
    var light: vec3f;
    if sort.kind == AREA {
        light = reflected_area_light(m, s, arriving);
    } else {
        light = reflected_light(m, s, arriving);
    }
    light *= past_planes(lamp, sort, s);
    if sort.map_count > 0u && TAKES_LIGHT && MAY_BE_SHADOWED {
        let shadow = visibility(lamp, sort, s, arriving.direction, pixel);
        if sort.is_soft {
            pooled_unshadowed += shadow.pooling * light;
            pooled_shadowed += shadow.pooling * light * shadow.lit;
            light *= 1.0 - shadow.pooling;
        }
        light *= shadow.lit;
    }
    return light;
}

// A lamp's strength times its cosine at a neighbouring pixel, which is a `step` away and whose
// normal differs by `turn`.
fn irradiance_aside(lamp: Lamp, sort: Sort, s: Surface, step: vec3f, turn: vec3f) -> f32 {
    var near = s;
    near.position += step;
    near.normal += turn;
    let arriving = incident_light(lamp, sort.kind, near);
    return largest(arriving.light) * max(dot(near.normal, arriving.direction), 0.0);
}

// Only the ratio of shadowed to unshadowed light is averaged, so that textures and highlights stay
// sharp (the ratio estimator of Heitz, Hill and McGuire, 2018).
fn pooled_light(pixel: vec2f) -> vec3f {
    let odd = place_in_block(pixel);
    let whole = max(block_mean(pooled_unshadowed, odd), vec3f(1e-20));
    return pooled_unshadowed * saturate(block_mean(pooled_shadowed, odd) / whole);
}

// Multisampling smooths the edges of triangles, but shades each pixel once. So a pattern with
// edges of its own is worked out at four points of the pixel.
fn smoothed_material(row: u32, s: Surface) -> Material {
    // A Shaded material's lookups may depend on a lamp. For their derivatives, one is at the eye.
    var first = s;
    first.to_light = s.view;
    first.light = vec3f(1.0);
    var m = first_material(0u, row, first);
    if PATTERN_SAMPLES == 1u {
        return m;
    }
    var sums = mat2x3f();
    // The second test always holds. Mesa's Vulkan driver recompiles a shader that loops by a uniform.
    let count = select(PATTERN_SAMPLES, 1u, is_interactive() && s.view.x < 2.0);
    var step = vec2f(0.125, 0.375) * f32(count > 1u);  // a corner of the rotated grid
    for (var i = 0u; i < count; i++) {
        var near = s;
        near.position += step.x * s.dx.position + step.y * s.dy.position;
        near.local += step.x * s.dx.local + step.y * s.dy.local;
        near.view = normalize(view.eye.xyz - view.eye.w * near.position);
        near.uv += step.x * s.dx.uv + step.y * s.dy.uv;
        m = material_of(0u, row, near);
        sums += mat2x3f(m.color, m.emission);
        step = vec2f(-step.y, step.x);
    }
    m.color = sums[0] / f32(count);
    m.emission = sums[1] / f32(count);
    return m;
}

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> Shaded {
    var found = surface_of(f, anticlockwise);
    if HAS_OPENINGS && is_under_exit(found.surface.position, found.surface.geometric) {
        found.is_there = false;
    }
    var m = smoothed_material(f.record.x, found.surface);
    m.color *= exp(-m.absorption * METRES * found.thickness);
    let s = with_normal_map(found.surface, m);
    normal_change = mat2x3f(dpdx(s.normal), dpdy(s.normal));

    // As in the ray tracer, ambient light stands in for a reflection that is very blurred.
    let mirrored = mirrored_share(m, s);
    let seen = seen_along(s.position, mirror_direction(s, s.normal), m.roughness, f.pixel.xy);
    var light = emitted(m, s) + ambient_share(m, s) * ambient(s.normal);
    light += direct_light(m, s, f.pixel.xy);
    light += pooled_light(f.pixel.xy);
    var opacity = m.opacity;
    if HAS_OUTLINE {
        light = mix(light, m.ink, inkiness(m, s, f.pixel.xy));
    }

    if !is_glass(m) {
        light = opacity * (light + mirrored * mix(seen, ambient(s.normal), blurriness(m)));
    } else if IS_LENS {
        // What is lost on the way out bounces about inside, and leaves in some other direction.
        let passed = (1.0 - mirrored) * m.color;
        light += mirrored * seen + passed * mix(seen_through(s, m.ior, m.roughness), seen, mirrored);
    } else {
        // Blending cannot bend or tint what is behind, only dim it; a haze adds the tint back.
        let reflected = unrefracted_reflectance(m, s);
        let passed = transparency(m, s);
        opacity = 1.0 - min(passed.r, min(passed.g, passed.b));
        let haze = background(-s.view) + ambient(s.normal);
        light += reflected * seen + (passed - (1.0 - opacity)) * haze;
    }

    if IS_BLENDED {
        let is_other_side = (f.record.y == FRONT_ONLY) != s.front;
        if !found.is_there || is_other_side || (HAS_SOLID_PARTS && opacity >= SOLID) {
            discard;
        }
        return shaded(vec4f(min(light, vec3f(BRIGHTEST)), opacity), s);
    }
    if !found.is_there || (IS_CUT && opacity < SOLID) {
        discard;
    }
    let nearness = 1.0 / distance(s.position, view.eye.xyz);
    return shaded(min(vec4f(light, nearness), vec4f(BRIGHTEST)), s);
}
