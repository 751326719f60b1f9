// The random numbers that both renderers use at each bounce. They are hashed from a path's index and
// a seed, so a thread keeps no state and any sample can be taken alone.

// The values of SAMPLING. The third, and the default, is Sobol's low-discrepancy sequence.
const UNIFORM = 0u;
const STRATIFIED = 1u;

const GOLDEN = 0x9e3779b9u;  // 2³² / φ, whose multiples spread evenly over all u32s

fn pixel_seed(pixel: u32) -> u32 {
    return hash(job.first_pixel + pixel % job.size.x + 16384u * (pixel / job.size.x) + hash(job.seed));
}

fn random_pair(seed: u32) -> vec2f {
    return vec2f(vec2u(hash(seed), hash(~seed)) >> vec2u(8u)) / 16777216.0;
}

struct BounceSample {
    bsdf: vec2f,  // x chooses a lobe, and y a diffuse direction
    roughness_seed: u32,
    light: vec2f,
    roulette: f32,
}

fn bounce_sample(index: u32, path_seed: u32, bounce: u32) -> BounceSample {
    let seed = hash(path_seed + 16u * bounce + 3u);
    let own = seed + GOLDEN * index;
    let bsdf = select(random_pair(own), sobol(index, seed), SAMPLING > STRATIFIED);
    return BounceSample(bsdf, seed + 0x85ebca6bu * index + 1u, random_pair(own + 5u), random_pair(own + 7u).x);
}
