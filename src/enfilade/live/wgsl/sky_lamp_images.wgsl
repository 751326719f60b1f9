// The image of a sky lamp in a sharp lobe. A probe holds the panorama without its lamps, which would be
// speckled when blurred. So their images are added with their light, and hidden where they are shadowed.

// #import shading/sky_lamps

// Call it outside the loop over lamps, as it takes derivatives.
fn mirrored_pixel_width(s: Surface) -> f32 {
    let mirrored = mirror_direction(s, s.normal);
    return min(max(length(dpdx(mirrored)), length(dpdy(mirrored))), 0.5);
}

var<private> mirrored_pixel: f32;  // in radians

fn sky_lamp_images(lamp: Lamp, m: Material, s: Surface) -> vec3f {
    if !is_sky_lamp(lamp) || HAS_FOG {
        return vec3f(0.0);
    }
    var light = vec3f(0.0);
    let weight = specular_albedo(m, s);
    if !is_blurred(m.roughness) && max_component(weight) > 0.0 && (s.front || !is_glass(m)) {
        light = weight * sky_lamp_image(lamp, mirror_direction(s, s.normal));
    }
    if HAS_CLEARCOAT && !is_blurred(m.clearcoat_roughness) {
        light += coat_reflection(m, s).weight * sky_lamp_image(lamp, mirror_direction(s, m.coat_normal));
    }
    return light;
}

fn sky_lamp_image(lamp: Lamp, direction: vec3f) -> vec3f {
    // Each lamp shows the part of the sky that is nearer to it than to any other.
    let is_own = distance(nearest_sky_lamp(direction), lamp.direction) < 1e-3;
    let sharp = select(vec3f(0.0), sharp_background(direction) - reflected_background(direction), is_own);

    // One lookup would miss an image that is smaller than the pixel. A Gaussian has all of its light.
    let variance = 0.25 * (lamp.radius * lamp.radius + mirrored_pixel * mirrored_pixel);
    let offset = direction + lamp.direction;
    let blurred = lamp.color * exp(-0.5 * dot(offset, offset) / variance) / (2.0 * variance);
    return mix(max(sharp, vec3f(0.0)), blurred, smoothstep(0.5, 1.0, mirrored_pixel / lamp.radius));
}
