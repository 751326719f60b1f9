// Screen-space transmission, for thin walls and solids. What shows through a surface is looked up
// in the *backdrop*, a copy of the picture of all that is behind its layer: see peeling.py. A rough surface
// reads a blurred mip level, and a solid bends the view as refraction.wgsl says.

@group(1) @binding(6) var backdrop: texture_2d<f32>;
@group(1) @binding(7) var backdrop_sampler: sampler;

// Returns a colour with premultiplied alpha, to be blended over what is behind.
fn transmitted_light(m: Material, s: Surface) -> vec4f {
    let transmittance = transmitted_fraction(m, s);
    var straight = vec4f(0.0);
    if MAY_BE_THIN || HAS_COVERAGE {
        straight = with_background(backdrop_at(screen_uv(s.position), 0.0), s.position);
    }
    var refracted = straight;
    if MAY_BE_THIN {
        // The blur is that at a distance which is typical of the scene.
        let blur = select(0.0, ggx_alpha(transmission_roughness(m)) * BLUR_DISTANCE, is_frosted(m));
        refracted = with_background(blurred_backdrop(s.position, blur), s.position);
    }
    if MAY_BE_SOLID {
        refracted = select(refracted, refracted_light(m, s), is_solid(m));
    }

    // Blending can let through only a grey part of what is straight behind, and the colour makes up the
    // difference. That part keeps its coverage, and the edges that were drawn since the backdrop. So it
    // is of no use if the view is bent or blurred; and against a glare it would be lost in rounding.
    var grey = min(transmittance.r, min(transmittance.g, transmittance.b));
    grey *= min((1.0 - refracted.a + 1e-4) / (1.0 - straight.a + 1e-4), 1.0);
    grey *= f32(HAS_COVERAGE || !(is_frosted(m) || is_solid(m)));
    grey /= max(max_component(straight.rgb) / 16.0, 1.0);
    let behind = refracted.rgb - fog_before(s.position).rgb;  // the surface does not dim the fog before it
    return vec4f(transmittance * behind - grey * straight.rgb, 1.0 - grey);
}

fn screen_uv(point: vec3f) -> vec2f {
    let clip = project(point);
    return vec2f(0.5, -0.5) * clip.xy / max(clip.w, 1e-9) + 0.5;
}

fn backdrop_at(uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(backdrop, backdrop_sampler, uv, level);
}

// `blur` is a length at the point. Four lookups hide the grid of a level that is much magnified.
fn blurred_backdrop(point: vec3f, blur: f32) -> vec4f {
    let uv = screen_uv(point);
    if BLUR_DISTANCE == 0.0 {
        return backdrop_at(uv, 0.0);
    }
    let size = vec2f(textureDimensions(backdrop));
    let texels = blur_in_texels(point, blur);
    var offset = vec2f(0.3, 0.55) * texels;
    var sum = vec4f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += backdrop_at(uv + offset / size, log2(max(texels, 1.0)));
        offset = vec2f(-offset.y, offset.x);
    }
    return sum / 4.0;
}

fn blur_in_texels(point: vec3f, blur: f32) -> f32 {
    return blur / screen_height_at(point) * f32(textureDimensions(backdrop).y);
}

// The radiance behind a point, and in alpha how far things cover the background there. A transparent
// picture has no background, but glass must still tint it.
fn with_background(found: vec4f, point: vec3f) -> vec4f {
    if !HAS_COVERAGE {
        return vec4f(found.rgb, 0.0);
    }
    let coverage = saturate(found.a);
    let direction = unit(view.eye.w * point - view.eye.xyz);
    return vec4f(found.rgb + (1.0 - coverage) * background(direction), coverage);
}
