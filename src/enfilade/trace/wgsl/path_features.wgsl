// Where along a path its features are taken. feature_buffers.wgsl says what they are for.
//
// A mirror or a window shows other things, so the features are those of the first surface that is not so
// sharp. Glass sends a path one of two ways at random; only paths that go the likelier way are counted.

// #import trace/feature_buffers

const SHARP_ALPHA = 0.02;  // a lobe that is narrower than this shows an image

fn awaits_features(path: Path) -> bool {
    return HAS_FEATURES && radiance[feature_index(path.slot, ALBEDO)].w == AWAITED;
}

fn is_seen_directly(path: Path) -> bool {
    return path.bounces == 0u && radiance[feature_index(path.slot, SEEN_DIRECTLY)].w == 0.0;
}

fn note_distance(path: Path, distance: f32) {
    if awaits_features(path) {
        radiance[feature_index(path.slot, NORMAL_AND_DEPTH)].w += distance;
    }
}

// What a shadow catcher dims is as noisy as direct lighting is, and counts as that.
fn note_shadow_catcher(path: Path) {
    if HAS_FEATURES && path.bounces == 0u {
        radiance[feature_index(path.slot, SEEN_DIRECTLY)].w = 1.0;
    }
}

// The path's light is split by what it had found at two moments: before its first bounce, and at the hit
// that follows its first diffuse one.
fn note_light_so_far(path: Path) {
    let index = feature_index(path.slot, UP_TO_DIRECT);
    if HAS_FEATURES && is_seen_directly(path) {
        radiance[feature_index(path.slot, SEEN_DIRECTLY)] = vec4f(radiance[path.slot].rgb, 0.0);
    } else if HAS_FEATURES && path.has_diffuse_bounce && radiance[index].w == 0.0 {
        radiance[index] = vec4f(radiance[path.slot].rgb, 1.0);
    }
}

// Whatever shines has its light for an albedo, so that the pattern of that light is kept sharp.
fn note_sky(path: Path, light: vec3f) {
    note_light_so_far(path);
    if awaits_features(path) {
        record_features(path, select(light, vec3f(0.0), is_seen_directly(path)), vec3f(0.0));
    }
}

fn note_surface(path: Path, vertex: PathVertex, sample: BsdfSample) {
    if !awaits_features(path) {
        return;
    }
    let m = vertex.interaction.material;
    let s = vertex.interaction.surface;
    let reflected = specular_albedo(m, s);
    let transmitted = transmitted_fraction(m, s);
    let albedo = diffuse_albedo(m, s) + reflected + transmitted;

    // Record them here, unless most of the light comes by sharp lobes.
    let is_smooth = !is_frosted(m) && (!is_pbr(m) || vertex.bsdf.specular.alpha.x < SHARP_ALPHA);
    if !is_smooth || max_component(reflected + transmitted) <= 0.6 * max_component(albedo) {
        record_features(path, albedo + select(emitted(m, s), vec3f(0.0), is_seen_directly(path)), s.normal);
        return;
    }
    // Go on with the path, if it has taken the brighter of those.
    let is_window = max_component(transmitted) > max_component(reflected);
    let is_diffuse = sample.pdf > 0.0 && sample.pdf < WIDE_LOBE_PDF;
    let is_followed = (sample.direction.z < 0.0) == is_window && !is_diffuse;
    let index = feature_index(path.slot, ALBEDO);
    radiance[index] = vec4f(radiance[index].rgb * albedo, select(LEFT_OUT, AWAITED, is_followed));
}

fn record_features(path: Path, albedo: vec3f, normal: vec3f) {
    let color = feature_index(path.slot, ALBEDO);
    let geometry = feature_index(path.slot, NORMAL_AND_DEPTH);
    radiance[color] = vec4f(radiance[color].rgb * albedo, RECORDED);
    radiance[geometry] = vec4f(normal, log2(clamp(radiance[geometry].w, 1e-20, ENDLESS)));
}
