// Iridescence: the colours of a soap bubble, or of oil on water. Light that a thin film reflects
// interferes with light that has been down through it and back, once or more.
//
// Airy's sum over those reflections is a Fourier series in the wavenumber. So the colour that the eye
// sees is a series too, of the Fourier transforms of its sensitivities (Belcour and Barla, 2017).

// #import shading/fresnel

const FILM_TERMS = 3u;  // of that series

// The reflectance of a film, `thickness` nanometres thick, on a base that reflects `base_f0` in air.
fn thin_film_reflectance(cos_o: f32, ior: f32, thickness: f32, base_f0: vec3f) -> vec3f {
    // A film fades away as its thickness goes to nothing.
    let film_ior = mix(1.0, max(ior, 1.0), smoothstep(0.0, 0.03, thickness));
    let cos_film = sqrt(saturate(1.0 - (1.0 - cos_o * cos_o) / (film_ior * film_ior)));

    // Find what its top and its bottom reflect.
    let root = sqrt(min(base_f0, vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let amplitude = (base_ior - film_ior) / (base_ior + film_ior);
    let top = mix(f0_of_ior(film_ior), 1.0, schlick_weight(cos_o));
    let bottom = fresnel_schlick(cos_film, Fresnel(amplitude * amplitude, vec3f(1.0)));

    // Each round trip is so much farther, and weaker. The phase turns over at a denser medium.
    let path_difference = 2.0 * film_ior * thickness * cos_film;
    let round_trip = min(top * bottom, vec3f(0.9999));
    let step = sqrt(round_trip) * select(vec3f(1.0), vec3f(-1.0), amplitude < vec3f(0.0));

    // The first term is what would be reflected if light did not interfere.
    let from_below = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    var reflectance = top + from_below;
    var coefficient = 2.0 * (from_below - (1.0 - top));
    for (var term = 1u; term <= FILM_TERMS; term++) {
        coefficient *= -step;
        reflectance += coefficient * interference_color(f32(term) * path_difference);
    }
    return saturate(reflectance);
}

// The colour of a spectrum that ripples as cos(2π × path_difference / wavelength). The eye's three
// sensitivities are Belcour and Barla's Gaussians of the wavenumber; the fourth is red's second peak.
fn interference_color(path_difference: f32) -> vec3f {
    let weights = vec4f(0.8466, 1.0002, 1.0011, 0.1539);
    let peaks = vec4f(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);  // waves in a nanometre
    let widths = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    let phase = TAU * path_difference;
    let turns = peaks * path_difference;
    let seen = weights * cos(TAU * (turns - round(turns))) * exp(-widths * phase * phase);

    // From CIE XYZ to linear sRGB, with a flat spectrum as white.
    let rgb_from_xyz = mat3x3f(3.2405, -0.9693, 0.0556, -1.5371, 1.8760, -0.2040, -0.4985, 0.0416, 1.0572);
    return rgb_from_xyz * vec3f(seen.x + seen.w, seen.y, seen.z) / (rgb_from_xyz * vec3f(1.0));
}
