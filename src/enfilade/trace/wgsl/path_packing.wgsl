// How a Path is kept between passes: its ray in `rays`, and the rest packed into 48 bytes.
//
// A slot has room for a path on each of several *levels*. Level 0 is the path itself. Above it is
// Whitted's stack of rays, or the path tracer's shadow ray that is on its way through portals.

struct PackedPath {
    throughput: vec3f,
    bsdf_pdf: f32,
    media: vec3u,
    bounce_distance: f32,
    counts: u32,           // a byte each
    space_and_portal: u32, // 16 bits each
    level_and_flags: u32,  // the portal level in 16 bits of fixed point, and then a bit for each bool
    portal_keys: u32,
}

@group(0) @binding(8) var<storage, read_write> paths: array<PackedPath>;

const BYTES = vec4u(0u, 8u, 16u, 24u);
const STEPS_PER_PORTAL_LEVEL = 512.0;
const IS_REFLECTED = 0x10000u;
const SKIPS_EMITTERS = 0x20000u;
const IS_ON_OUTLINE = 0x40000u;
const HAS_DIFFUSE_BOUNCE = 0x80000u;
const HAS_CROSSED_PORTAL = 0x100000u;
const ENDS_AT_SKY = 0x200000u;
const FOLLOWS_RECEIVER = 0x400000u;
const IS_CAUSTIC = 0x800000u;

fn path_index(slot: u32, level: u32) -> u32 {
    return level * job.slot_capacity + slot;
}

fn store_path(path: Path, level: u32) {
    let counts = vec4u(path.bounces, path.layers, path.stack_size, path.portals_left) << BYTES;
    let flags = IS_REFLECTED * u32(path.is_reflected)
        + SKIPS_EMITTERS * u32(path.skips_emitters)
        + IS_ON_OUTLINE * u32(path.is_on_outline)
        + HAS_DIFFUSE_BOUNCE * u32(path.has_diffuse_bounce)
        + FOLLOWS_RECEIVER * u32(path.follows_receiver)
        + IS_CAUSTIC * u32(path.is_caustic)
        + HAS_CROSSED_PORTAL * u32(path.has_crossed_portal)
        + ENDS_AT_SKY * u32(path.ends_at_sky);
    let index = path_index(path.slot, level);
    rays[index].ray = path.ray;
    paths[index] = PackedPath(
        path.throughput, path.bsdf_pdf, path.media, path.bounce_distance,
        counts.x | counts.y | counts.z | counts.w,
        path.space | (path.exit_portal << 16u),
        u32(path.portal_level * STEPS_PER_PORTAL_LEVEL) | flags,
        path.portal_keys,
    );
}

fn load_path(slot: u32, level: u32) -> Path {
    let index = path_index(slot, level);
    let packed = paths[index];
    let counts = (vec4u(packed.counts) >> BYTES) & vec4u(255u);
    let flags = packed.level_and_flags;
    return Path(
        rays[index].ray, slot, packed.throughput, counts.x, counts.y, (flags & IS_REFLECTED) != 0u, packed.media,
        packed.space_and_portal & 0xffffu, packed.space_and_portal >> 16u,
        f32(flags & 0xffffu) / STEPS_PER_PORTAL_LEVEL,
        counts.z, (flags & SKIPS_EMITTERS) != 0u, (flags & IS_ON_OUTLINE) != 0u,
        packed.bsdf_pdf, packed.bounce_distance,
        (flags & HAS_DIFFUSE_BOUNCE) != 0u, (flags & FOLLOWS_RECEIVER) != 0u, (flags & IS_CAUSTIC) != 0u,
        (flags & HAS_CROSSED_PORTAL) != 0u, counts.w,
        packed.portal_keys, (flags & ENDS_AT_SKY) != 0u,
    );
}
