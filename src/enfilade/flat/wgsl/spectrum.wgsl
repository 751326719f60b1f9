// Spectral rendering. In a scene with dispersion each path has one wavelength, and the three channels
// of its throughput are equal; in any other they are red, green and blue. `rgb_basis`, `rgb_response`
// and `planck` are generated from spectra.py.
//
// A light's spectrum is one row (see `as_row` there): a scale in rgb, and in w zero for a colour, the
// wavelength for a spectral line, or minus the temperature for a black body.

var<private> wavelength: f32;    // in nanometres
var<private> rgb_weights: vec3f;  // how much it counts as red, green and blue

fn set_wavelength(nanometres: f32) {
    wavelength = nanometres;
    rgb_weights = rgb_basis(nanometres);
}

// A reflectance or an absorption, as this path feels it.
fn at_wavelength(color: vec3f) -> vec3f {
    return select(color, vec3f(dot(color, rgb_weights)), IS_SPECTRAL);
}

fn is_spectral_line(spectrum: vec4f) -> bool {
    return spectrum.w > 0.0;
}

// What a light gives at this path's wavelength, leaving out spectral lines.
fn continuous_emission(spectrum: vec4f) -> vec3f {
    if !IS_SPECTRAL {
        return spectrum.rgb;
    }
    let black_body = spectrum.rgb * planck(wavelength, -spectrum.w);
    return select(at_wavelength(spectrum.rgb), black_body, spectrum.w < 0.0) * f32(!is_spectral_line(spectrum));
}

fn to_rgb(light: vec3f, nanometres: f32) -> vec3f {
    return select(light, light * rgb_response(nanometres), IS_SPECTRAL);
}
