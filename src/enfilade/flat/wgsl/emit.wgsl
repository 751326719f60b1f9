// The first pass of light tracing; see scatter.wgsl. Each thread chooses a source, samples a ray and a
// wavelength from it, and writes the start of a path. With IS_GIVEN the host has made those choices,
// for `flat.trace`.
// #import flat/paths
// #import flat/emitters

struct SourceSample {
    index: u32,
    probability: f32,
    u: f32,  // the random number, stretched back over [0, 1) to be used again
}

// By the square root of their power, so that a faint source still gets some paths.
fn choose_source(u: f32) -> SourceSample {
    var total = 1e-30;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        total += sqrt(source_at(n).power);
    }
    var chosen: SourceSample;
    var cdf = 0.0;
    for (var n = 0u; n < SOURCE_COUNT; n++) {
        let probability = sqrt(source_at(n).power) / total;
        if u >= cdf && probability > 0.0 {
            chosen = SourceSample(n, probability, min((u - cdf) / probability, 0.99999994));
        }
        cdf += probability;
    }
    return chosen;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= RAYS {
        return;
    }
    // Choose a source and a wavelength. Steps of the golden ratio spread the wavelengths evenly.
    let index = sample_index(id.x);
    let seed = hash(job.seed);
    var u = sobol(index, seed);
    var chosen = choose_source(u.x);
    u.x = chosen.u;
    var nanometres = mix(SHORTEST, LONGEST, fract(f32(index * GOLDEN) / 4294967296.0 + random_pair(seed).x));
    if IS_GIVEN {
        let row = fetch(given, 2u * id.x);  // the source counted from 1, or 0 for none; u; the wavelength
        chosen = SourceSample(u32(max(row.x - 1.0, 0.0)), row.x, 0.0);
        u = row.yz;
        nanometres = row.w;
    }

    // Sample a ray that leaves it.
    var source = Source(OF_NO_SOURCE, 0u, NONE, 0.0);
    if chosen.index < SOURCE_COUNT {
        source = source_at(chosen.index);
    }
    var emission: EmissionSample;
    if HAS_BEAMS && source.kind == BEAM {
        emission = sample_beam(source, u);
    }
    if HAS_EMITTERS && source.kind == EMITTER {
        emission = sample_emitter(source, u, sobol(index, seed + 2u));
    }
    if HAS_AMBIENT && source.kind == AMBIENT {
        emission = sample_ambient_light(u);
    }
    if IS_GIVEN && source.kind == OF_NO_SOURCE {
        emission = emission_along(fetch(given, 2u * id.x + 1u));
    }

    // Give the path its part of the source's power. A spectral line keeps its own wavelength.
    let is_line = is_spectral_line(emission.spectrum);
    set_wavelength(select(nanometres, emission.spectrum.w, is_line));
    let emitted = max(select(continuous_emission(emission.spectrum), emission.spectrum.rgb, is_line), vec3f(0.0));
    let power = select(emitted * emission.weight / max(chosen.probability * f32(RAYS), 1e-30), vec3f(1.0), IS_GIVEN);

    let is_alive = chosen.probability > 0.0 && emission.weight > 0.0 && !is_opaque(emission.medium);
    var state = PathState(emission.ray, vec3f(1.0), emission.medium);
    if HAS_THIN_LENSES {
        state = through_thin_lenses(state, emission.ray.origin);  // a source may lie on one
    }
    let kind = select(NONE, source.kind, is_alive);
    let run = lossless_run_from(emission.vertex);
    paths[id.x] = LightPath(state, run, emission.first_hit, power, wavelength, emission.vertex, kind, 0u);
    if id.x == 0u {
        status.unfinished = 0u;
    }
    report_cut_loops();
}
