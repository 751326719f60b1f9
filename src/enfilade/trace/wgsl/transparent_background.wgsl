// A ray that has come straight from the eye, and hit nothing. With a transparent background it brings no
// light, but says how much of its sample is not covered: that is summed in the `w` of `radiance`.

// #import trace/paths

fn add_background(path: Path, is_unbent: bool) {
    var seen = path;
    if IS_TRANSPARENT && is_unbent {
        // Alpha has no colour. So what tinted glass lets through beyond its darkest channel stays as light.
        let uncovered = min(path.throughput.r, min(path.throughput.g, path.throughput.b));
        radiance[path.slot].w += uncovered;
        seen.throughput -= uncovered;
    }
    add_light(seen, background(path.ray.direction));
}
