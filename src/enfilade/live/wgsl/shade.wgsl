// The colour of a fragment. The generated `direct_light` adds up `lamp_light` over the lamps.

// Parts this opaque are drawn with the solid things, and hide what is behind them.
const SOLID = 0.995;
const BRIGHTEST = 6e4;  // that a 16-bit float holds

fn lamp_light(lamp: Lamp, sort: Sort, m: Material, s: Surface, pixel: vec2f) -> vec3f {
    let arriving = incident(lamp, sort.kind, s.position);
    var light = arriving.light * response(m, s, arriving.direction);
    if sort.kind == PANEL {
        light = arriving.light * response_to_glow(m, s, arriving.direction);
    }
    if sort.map_count > 0u && !(HAS_MIRROR || HAS_EMISSIVE || HAS_UNLIT) {
        light *= visibility(lamp, sort, s, arriving.direction, pixel);
    }
    return light;
}

// Multisampling smooths the edges of triangles, but shades each pixel once. So a pattern with
// edges of its own is worked out at four points of the pixel.
fn smoothed_material(row: u32, s: Surface) -> Material {
    if !HAS_SHARP_PATTERN {
        return material_of(0u, row, s);
    }
    var m: Material;
    var sums = mat2x3f();
    var step = vec2f(0.125, 0.375);
    for (var i = 0; i < 4; i++) {
        var near = s;
        near.position += step.x * s.dx.position + step.y * s.dy.position;
        near.local += step.x * s.dx.local + step.y * s.dy.local;
        near.uv += step.x * s.dx.uv + step.y * s.dy.uv;
        m = material_of(0u, row, near);
        sums += mat2x3f(m.color, m.emission);
        step = vec2f(-step.y, step.x);
    }
    m.color = sums[0] / 4.0;
    m.emission = sums[1] / 4.0;
    return m;
}

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let bare = surface_of(f, anticlockwise);
    let m = smoothed_material(f.record.x, bare);
    let s = with_normal_map(bare, m);

    // As in the ray tracer, ambient light stands in for a reflection that is very blurred.
    let mirrored = mirrored_share(m, s);
    let seen = seen_along(s.position, mirror_direction(s, s.normal), m.roughness, f.pixel.xy);
    var light = emitted(m, s) + ambient_share(m, s) * ambient() + direct_light(m, s, f.pixel.xy);
    var opacity = m.opacity;

    if !is_glass(m) {
        light = opacity * (light + mirrored * mix(seen, ambient(), blurriness(m)));
    } else if IS_LENS {
        // What is lost on the way out bounces about inside, and leaves in some other direction.
        let passed = (1.0 - mirrored) * m.color;
        light += mirrored * seen + passed * mix(seen_through(s, m.ior), seen, mirrored);
    } else {
        // Blending cannot bend or tint what is behind, only dim it; a haze adds the tint back.
        let reflected = fresnel(dot(s.normal, s.view), max(m.ior, 1.0 / m.ior));
        let passed = transparency(m, s);
        opacity = 1.0 - min(passed.r, min(passed.g, passed.b));
        let haze = background(-s.view) + ambient();
        light += reflected * seen + (passed - (1.0 - opacity)) * haze;
    }

    if IS_BLENDED {
        let is_other_side = (f.record.y == FRONT_ONLY) != s.front;
        if is_other_side || (HAS_SOLID_PARTS && opacity >= SOLID) {
            discard;
        }
        return vec4f(min(light, vec3f(BRIGHTEST)), opacity);
    }
    if IS_CUT && opacity < SOLID {
        discard;
    }
    let nearness = 1.0 / distance(s.position, view.eye.xyz);
    return min(vec4f(light, nearness), vec4f(BRIGHTEST));
}
