// The random numbers that begin a path of `gather`: a position in its pixel, a direction and a
// wavelength. They are independent, stratified, or taken from Sobol's sequence, as SAMPLING says.

struct PixelSample {
    position: vec2f,
    direction: f32,
    wavelength: f32,
}

fn pixel_sample(index: u32, seed: u32) -> PixelSample {
    let position = index / DIRECTIONS;
    let for_position = random_pair(seed + GOLDEN * position + 1u);
    let for_ray = random_pair(seed + GOLDEN * index + 2u);
    if SAMPLING == UNIFORM {
        return PixelSample(for_position, for_ray.x, for_ray.y);
    }
    if SAMPLING == STRATIFIED {
        // One jittered point in each cell of a grid, and one direction in each slice of the circle.
        let cell = vec2f(vec2u(position % COLUMNS, position % POSITIONS / COLUMNS));
        let grid = vec2f(vec2u(COLUMNS, POSITIONS / COLUMNS));
        let slice = (f32(index % DIRECTIONS) + for_ray.x) / f32(DIRECTIONS);
        return PixelSample((cell + for_position) / grid, min(slice, 0.99999994), for_ray.y);
    }
    let pair = sobol(index, seed);
    return PixelSample(sobol(position, hash(seed + 2u)), pair.x, pair.y);
}

// A spectral line is seen only by a path that has just its wavelength. So if the scene has any, half
// of the paths take one of those, and the rest any. Each sort of light counts for one over its chance.
var<private> continuous_weight: f32;
var<private> line_weight: f32;

fn sample_wavelength(u: f32) {
    let is_line = LINE_COUNT > 0u && u >= 0.5;
    let line = fetch(table, FIRST_LINE + u32(saturate(2.0 * u - 1.0) * f32(LINE_COUNT))).x;
    let stretch = select(1.0, 2.0, LINE_COUNT > 0u);
    set_wavelength(select(mix(SHORTEST, LONGEST, stretch * u), line, is_line));
    var equal_lines = 0.0;
    for (var n = 0u; n < LINE_COUNT; n++) {
        equal_lines += f32(fetch(table, FIRST_LINE + n).x == line);
    }
    continuous_weight = select(stretch, 0.0, is_line);
    line_weight = select(0.0, 2.0 * f32(LINE_COUNT) / max(equal_lines, 1.0), is_line);
}

// A light's radiance at the sampled wavelength, over the pdf of that wavelength.
fn sampled_emission(spectrum: vec4f) -> vec3f {
    if !IS_SPECTRAL {
        return spectrum.rgb;
    }
    return continuous_emission(spectrum) * continuous_weight + spectrum.rgb * line_weight * f32(spectrum.w == wavelength);
}

// Very long paths are costly, so each time that their bounces double, half of them go on with twice
// the weight. bounces.py does the same for `scatter`.
fn long_path_weight(bounce: u32) -> f32 {
    return f32(1u << firstLeadingBit(2u * (bounce / FULL_BOUNCES) + 1u));
}

// Neighbouring pixels share the number that decides this, since a GPU makes them wait for each other.
fn long_path_sample(pixel: u32, index: u32) -> f32 {
    return sobol(index, pixel_seed(pixel - pixel % job.size.x % 64u) + 9u).x;
}
