// Demodulation: dividing a pixel's light by its albedo leaves the light that arrives there, which is smooth
// even on a patterned surface. Out comes that, with the squared difference that will pass for noise.

// A variance from a few samples is itself noisy, so some of the neighbours' is added.
const FROM_NEIGHBOURS = 0.3;

fn apply(pixel: Pixel) -> vec4f {
    var round_about = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        round_about += demodulated(pixel.index + vec2i(tap % 3, tap / 3) - 1).w / 9.0;
    }
    let own = demodulated(pixel.index);
    return vec4f(own.rgb, TOLERANCE * (own.w + FROM_NEIGHBOURS * round_about));
}

fn demodulated(index: vec2i) -> vec4f {
    let albedo = albedo_at(index);
    let brightness = dot(albedo, vec3f(1.0 / 3.0));
    return noisy_mean(index) / vec4f(albedo, brightness * brightness);
}
