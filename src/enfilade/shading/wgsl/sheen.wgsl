// Sheen: the soft rim of velvet and satin. Cloth's fibres stand up from it, so its microfacets mostly
// face sideways, and it shines where it is seen or lit at a grazing angle.

// Any smoother and the rim would be thinner than a pixel.
const MIN_SHEEN_ROUGHNESS = 0.1;

// The "Charlie" distribution of Estevez and Kulla (2017), with Neubelt and Pettineo's visibility (2013).
fn sheen_brdf(roughness: f32, cos_o: f32, cos_i: f32, cos_m: f32) -> f32 {
    let exponent = 1.0 / (roughness * roughness);
    let distribution = (2.0 + exponent) * pow(max(1.0 - cos_m * cos_m, 1e-9), 0.5 * exponent) / TAU;
    let visibility = 0.25 / max(cos_i + cos_o - cos_i * cos_o, 1e-6);
    return distribution * visibility;
}
