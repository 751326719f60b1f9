// Density estimation: the light of the photons that have landed near a point. photon_map.py packs them.
//
// At a focus there are thousands within reach. A path looks at only a few of those, evenly spaced in
// their list, and lets them stand for all; its pixel's other paths look at others.

@group(0) @binding(25) var photons: texture_2d<u32>;

const FIRST_PHOTON_ROW = 3u;
const ROWS_PER_PHOTON = 4u;

struct Caustic {
    irradiance: vec3f,
    direction: vec3f,  // the mean of those from which it comes
}

// The radiance that a path's vertex sends on, of the lamps' caustics.
fn caustic_light(path: Path, vertex: PathVertex, u: f32) -> vec3f {
    let caustic = gather_photons(vertex.interaction.surface, select(6u, 1u, path.has_diffuse_bounce), u);
    if max_component(caustic.irradiance) == 0.0 {
        return vec3f(0.0);
    }
    // A photon's density has the cosine in it already, and so does the BSDF's value.
    let mean = unit(caustic.direction * vertex.frame);
    let wi = normalize(vec3f(mean.xy, max(mean.z, 0.05)));
    return caustic.irradiance * evaluate_bsdf(regularised(vertex.bsdf), vertex.wo, wi).value / wi.z;
}

// A panorama's suns send photons too, but unlike lamps a path can find them. So that their light counts
// once, a path notes whether it is going back along a way that photon.wgsl would have come.
fn noting_caustics(path: Path, vertex: PathVertex, sample: BsdfSample, instance: u32) -> Path {
    var next = path;
    let flags = load_instance(instance).flags;
    let is_pane = is_solid(vertex.interaction.material) && (flags & LENS) == 0u;
    if sample.pdf > 0.0 || (is_pane && sample.direction.z > 0.0) {
        next.follows_receiver = sample.pdf > 0.0 && sample.direction.z > 0.0 && receives_photons(vertex.bsdf);
        next.is_caustic = false;
    } else if !is_pane {
        next.is_caustic = path.follows_receiver && (flags & CASTER) != 0u;
    }
    return next;
}

fn gather_photons(s: Surface, most_picks: u32, u: f32) -> Caustic {
    var sum: Caustic;
    let low = fetch(photons, 0u);  // of the box round them all, with the size of the finest cells
    if any(s.position < low.xyz) || any(s.position > fetch(photons, 1u).xyz) {
        return sum;
    }
    let table = fetch_bits(photons, 2u);  // where it starts, its buckets, and the levels in use
    for (var level = 0u; level < table.z; level++) {
        let cell = vec3i(floor(s.position / (low.w * f32(1u << level))));
        let bucket = table.x + bucket_of(cell, level) % table.y;
        let first = photon_word(bucket);
        let count = photon_word(bucket + 1u) - first;
        let picks = min(count, most_picks);
        let stride = f32(count) / f32(max(picks, 1u));
        for (var pick = 0u; pick < picks; pick++) {
            let photon = photon_word(first + min(u32((f32(pick) + u) * stride), count - 1u));
            add_photon(&sum, s, FIRST_PHOTON_ROW + ROWS_PER_PHOTON * photon, level, stride);
        }
    }
    return sum;
}

fn add_photon(sum: ptr<function, Caustic>, s: Surface, row: u32, level: u32, weight: f32) {
    let disk = fetch(photons, row);
    let offset = (s.position - disk.xyz) / disk.w;
    if dot(offset, offset) >= 1.0 {
        return;
    }
    // It must be of this grid, since grids share buckets; and on this surface, and this side of it.
    let power = fetch(photons, row + 1u);
    let is_alike = dot(fetch(photons, row + 3u).xyz, s.geometric) > 0.5 && abs(dot(offset, s.geometric)) < 0.3;
    if u32(power.w) == level && is_alike {
        // Epanechnikov's kernel, whose integral over the disk is 1.
        let irradiance = power.rgb * weight * 2.0 * (1.0 - dot(offset, offset)) / (PI * disk.w * disk.w);
        (*sum).irradiance += irradiance;
        (*sum).direction += max_component(irradiance) * fetch(photons, row + 2u).xyz;
    }
}

// A spatial hash (Teschner et al., 2003).
fn bucket_of(cell: vec3i, level: u32) -> u32 {
    let mixed = bitcast<vec3u>(cell) * vec3u(73856093u, 19349663u, 83492791u);
    return mixed.x ^ mixed.y ^ mixed.z ^ (level * 2654435761u);
}

fn photon_word(index: u32) -> u32 {
    return fetch_bits(photons, index >> 2u)[index & 3u];
}
