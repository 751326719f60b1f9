// One of the things that the denoiser filters, as the tracer left it. This is a template, in which the
// name of its image is filled in.

// The mean of the pixel's samples, and the variance of that mean's brightness.
fn noisy_mean(index: vec2i) -> vec4f {
    let count = max(load_shadow(index).z, 1.0);
    var moments = load_SIGNAL(index) / count;
    if IS_ALPHA {
        moments = moments.xxxy;
    }
    // One sample says nothing of its spread, and is taken to be all noise.
    let brightness = dot(moments.rgb, vec3f(1.0 / 3.0));
    let variance = select(moments.w, (moments.w - brightness * brightness) / (count - 1.0), count > 1.0);
    return vec4f(moments.rgb, max(variance, 0.0));
}

fn albedo_at(index: vec2i) -> vec3f {
    return select(load_reflectance(index).rgb, vec3f(1.0), IS_ALPHA);
}
