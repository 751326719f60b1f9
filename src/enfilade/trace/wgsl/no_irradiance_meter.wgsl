// In place of irradiance_meter.wgsl, for paths that come from a camera.

const IS_METER = false;
const is_gathering = false;

fn leave_meter(path: Path) -> Path {
    return path;
}

fn final_gather(path: Path, vertex: PathVertex, u: vec3f) -> bool {
    return false;
}

fn meter_allows(context: LightContext, is_baked_light: bool) -> bool {
    return true;
}

fn meter_skips(path: Path, instance: u32) -> bool {
    return false;
}
