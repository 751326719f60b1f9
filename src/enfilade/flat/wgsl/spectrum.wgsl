// Colour. In a scene with dispersion a ray has one wavelength, and its three channels are equal.
// The generated `thirds`, `appearance` and `planck` are those of spectra.py.

var<private> wavelength: f32;
var<private> shares: vec3f;  // of red, green and blue in that wavelength

fn set_wavelength(nanometres: f32) {
    wavelength = nanometres;
    shares = thirds(nanometres);
}

// What a colour passes of this ray.
fn filtered(color: vec3f) -> vec3f {
    return select(color, vec3f(dot(color, shares)), IS_SPECTRAL);
}

// What a source gives off at this wavelength, unless it has only one; see `as_row` in spectra.py.
fn spread_light(row: vec4f) -> vec3f {
    if !IS_SPECTRAL {
        return row.rgb;
    }
    return select(filtered(row.rgb), row.rgb * planck(wavelength, -row.w), row.w < 0.0) * f32(row.w <= 0.0);
}

fn as_seen(light: vec3f, nanometres: f32) -> vec3f {
    return select(light, light * appearance(nanometres), IS_SPECTRAL);
}
