// In place of photon_map.wgsl, for a space where no lamp shines on a mirror or a lens.

fn caustic_light(path: Path, vertex: PathVertex, u: f32) -> vec3f {
    return vec3f(0.0);
}

fn noting_caustics(path: Path, vertex: PathVertex, sample: BsdfSample, instance: u32) -> Path {
    return path;
}
