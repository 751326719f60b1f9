// The fragment shader of `live`: forward shading. From a point of a surface it evaluates the material,
// and adds emitted, ambient, direct and reflected light. Out comes linear radiance.
//
// A shader is put together for each batch. Its kind of geometry supplies `surface_of`, one of the
// reflect_*.wgsl files `reflected_radiance`, and lighting.py the loop over lamps, `direct_light`.

// #import live/fog
// #import live/lamp_shadows
// #import live/outline
// #import live/sky_lamp_images

var<private> ambient_light: vec3f;  // at this fragment

@fragment
fn fragment(f: Fragment, @builtin(front_facing) anticlockwise: bool) -> Shaded {
    // Find the surface and its material.
    let found = surface_of(f, anticlockwise);
    var m = supersampled_material(f.record.x, found.surface);
    m.ior /= SURROUNDING_IOR;
    let s = with_normal_map(found.surface, m);
    normal_change = mat2x3f(dpdx(s.normal), dpdy(s.normal));
    mirrored_pixel = mirrored_pixel_width(s);
    least_sky_lamp_radius = 0.5 * mirrored_pixel;  // a smaller highlight would sparkle
    ambient_light = ambient_at(s, f.pixel.xy);

    // Start with what it reflects and refracts.
    var color = indirect_specular(m, s, f.pixel.xy);

    // Add the light that it emits, ambient light, and that of the lamps.
    var light = emitted(m, s) + diffuse_albedo(m, s) * ambient_light;
    light += direct_light(m, s, f.pixel.xy);
    light += quad_filtered_light(f.pixel.xy);
    if HAS_OUTLINE {
        light = mix(light, m.ink, outline_coverage(m, s, f.pixel.xy));
    }
    color += vec4f(light * select(m.opacity, 1.0, is_glass(m)), 0.0);

    // The opaque pass draws the parts that hide what is behind them, and a blended pass the rest.
    let hides = is_opaque(m, s);
    let is_for_other_pass = select(IS_CUT && !hides, HAS_SOLID_PARTS && hides, IS_BLENDED);
    let is_for_this_draw = is_drawn_side(m, s, f.record.y) && is_in_layer(f.pixel.xy, fragment_depth(f, s));
    let is_hidden = !found.is_there || (HAS_OPENINGS && is_under_exit(s.position, s.geometric));
    let is_kept = !is_hidden && !is_for_other_pass && is_for_this_draw;

    // Fog it, and add what is transmitted from behind it. Mesa would do that even for what is discarded.
    color = fogged(color, s.position);
    if READS_BACKDROP && is_kept && (is_pbr(m) || is_glass(m)) {
        color += m.opacity * (transmitted_light(m, s) - vec4f(0.0, 0.0, 0.0, 1.0));
    }
    if !is_kept {
        discard;
    }

    // Unless it is blended, or the picture needs coverage, alpha is its nearness, for probes and refraction.
    if REPLACES_PIXEL {
        color.a = select(nearness(s.position), 1.0, HAS_COVERAGE);
    }
    return shaded(min(color, vec4f(MAX_HALF_FLOAT)), s);
}

// The light from all round that one lobe reflects. As in Whitted's tracer, ambient light stands in for
// a reflection that is very blurred, unless there is a sky that is as bright.
fn lobe_light(lobe: Reflection, blurriness: f32, s: Surface, pixel: vec2f) -> vec3f {
    var radiance = reflected_radiance(s.position, lobe.direction, lobe.roughness, pixel);
    if AMBIENT_OUTSHINES_SKY {
        radiance = mix(radiance, ambient_light, blurriness);
    }
    return lobe.weight * radiance;
}

// Returns a colour with premultiplied alpha.
fn indirect_specular(m: Material, s: Surface, pixel: vec2f) -> vec4f {
    if !is_glass(m) {
        var light = lobe_light(base_reflection(m, s), blurriness(m), s, pixel);
        if HAS_CLEARCOAT {
            light += lobe_light(coat_reflection(m, s), 0.0, s, pixel);
        }
        return m.opacity * vec4f(light, 1.0);
    }
    let reflectance = specular_albedo(m, s);
    let reflected = reflected_radiance(s.position, mirror_direction(s, s.normal), m.roughness, pixel);
    if IS_LENS {
        // A slow player draws a glass ball opaque, from its probe. What is reflected on the way
        // out bounces about inside, and leaves in some other direction.
        let refracted = mix(refracted_by_ball(m, s), reflected, reflectance);
        return vec4f(reflectance * reflected + (1.0 - reflectance) * m.color * refracted, m.opacity);
    }
    return vec4f(reflectance * reflected, 1.0);
}

// Multisampling smooths the edges of triangles, but shades each pixel once. So a pattern with
// edges of its own is evaluated at four points of the pixel, on a rotated grid.
fn supersampled_material(row: u32, s: Surface) -> Material {
    // A Shaded material's lookups may depend on a lamp. For their derivatives, one is at the eye.
    var center = s;
    center.to_light = s.view;
    center.light = vec3f(1.0);
    var m = first_material(0u, row, center);
    if PATTERN_SAMPLES == 1u {
        return m;
    }
    // The second test always holds. Mesa's Vulkan driver recompiles a shader that loops by a uniform.
    let count = select(PATTERN_SAMPLES, 1u, is_interactive() && s.view.x < 2.0);
    var offset = vec2f(0.125, 0.375) * f32(count > 1u);
    var color_sum = vec3f(0.0);
    var emission_sum = vec3f(0.0);
    for (var i = 0u; i < count; i++) {
        var near = s;
        near.position += offset.x * s.dx.position + offset.y * s.dy.position;
        near.local += offset.x * s.dx.local + offset.y * s.dy.local;
        near.uv += offset.x * s.dx.uv + offset.y * s.dy.uv;
        near.uv2 += offset.x * s.uv2_dx + offset.y * s.uv2_dy;
        near.view = normalize(view.eye.xyz - view.eye.w * near.position);
        m = material_of(0u, row, near);
        color_sum += m.color;
        emission_sum += m.emission;
        offset = vec2f(-offset.y, offset.x);
    }
    m.color = color_sum / f32(count);
    m.emission = emission_sum / f32(count);
    return m;
}

// What the surface reflects of one lamp, but for the part that is left to `quad_filtered_light`.
fn lamp_light(lamp: Lamp, variant: LampVariant, m: Material, s: Surface, pixel: vec2f) -> vec3f {
    // Toon antialiases its bands by how much the irradiance differs at the next pixels.
    if HAS_TOON && SMOOTHS_EDGES {
        let here = irradiance(lamp, variant, s.position, s.normal);
        let beside = irradiance(lamp, variant, s.position + s.dx.position, s.normal + normal_change[0]);
        let below = irradiance(lamp, variant, s.position + s.dy.position, s.normal + normal_change[1]);
        irradiance_fwidth = abs(beside - here) + abs(below - here);
    }

    // Shade as if nothing were in the way.
    let incident = incident_light(lamp, variant, s.position, s.normal);
    var light: vec3f;
    if variant.kind == AREA {
        light = reflected_area_light(m, s, incident);
    } else {
        light = reflected_lamp_light(lamp, m, s, incident) + sky_lamp_images(lamp, m, s);
    }
    var receiver = m;  // a mirror takes no light, but a shadow does hide a sky lamp's image
    receiver.model = select(m.model, PBR, is_sky_lamp(lamp) && m.model == MIRROR);
    return shadowed(light, lamp, variant, incident.direction, receiver, s, pixel);
}

fn irradiance(lamp: Lamp, variant: LampVariant, point: vec3f, normal: vec3f) -> f32 {
    let incident = incident_light(lamp, variant, point, normal);
    return max_component(incident.light) * max(dot(normal, incident.direction), 0.0);
}
