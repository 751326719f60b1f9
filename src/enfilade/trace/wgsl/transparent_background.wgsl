// A ray that has come straight from the eye, and hit nothing. With a transparent background it brings no
// light, but says how much of its sample is not covered: that is summed in the `w` of `radiance`.

// #import trace/fog

fn add_background(path: Path, is_unbent: bool) {
    var seen = path;
    if IS_TRANSPARENT && is_unbent {
        // Alpha has no colour. So what tinted glass lets through beyond its darkest channel stays as light.
        // The fog in front of the background is a part of it, and is taken away again.
        let darkest = min(path.throughput.r, min(path.throughput.g, path.throughput.b));
        let uncovered = darkest / transmittance_from_eye(path);
        radiance[path.slot].w += uncovered;
        seen.throughput -= uncovered;
    }
    add_term(BACKGROUND_LIGHT, seen, background(path.ray.direction));
}
