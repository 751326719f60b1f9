// What a ray from the camera carries as it bounces.

struct Path {
    throughput: vec3f,  // the share of this ray's light that reaches the pixel
    slot: u32,
    route: u32,         // its space, and in the low half how many portals deep it is
    state: u32,         // the three counts below, a byte each, and the flags
    own: vec2u,         // in Whitted's tracer its pixel and its sample; see also path.wgsl
}

const ONE_BOUNCE = 1u;
const ONE_LAYER = 0x100u;       // see-through surfaces crossed, which are not bounces
const ONE_WAITING = 0x10000u;   // rays on the slot's stack; for a path, portals left to look through
const GLOSSY = 0x1000000u;      // area lights were already counted as highlights
const REFLECTED = 0x2000000u;   // it has come by way of a mirror
const SCATTERED = 0x4000000u;   // or of a diffuse surface
const CROSSED = 0x8000000u;     // it has crossed a portal since its last bounce
const PORTAL_SHADOW_RAY = 0x10000000u;

const STEPS_PER_LEVEL = 512.0;  // of the depth in a route
const AT_PORTAL = 0x8000u;        // added to a link's number, in place of a space

struct Branch {
    ray: Ray,
    path: Path,
}

fn has(path: Path, flag: u32) -> bool {
    return (path.state & flag) != 0u;
}

fn count_of(path: Path, one: u32) -> u32 {
    return (path.state / one) & 255u;
}

@group(0) @binding(9) var<storage, read_write> rays_out: array<Ray>;
@group(0) @binding(10) var<storage, read_write> cargo_out: array<Path>;
// Each slot's light so far, and how many shadow rays it has cast.
@group(0) @binding(11) var<storage, read_write> radiance: array<vec4f>;

fn load_path(index: u32) -> Path {
    let a = fetch_bits(cargo, 2u * index);
    let b = fetch_bits(cargo, 2u * index + 1u);
    return Path(bitcast<vec3f>(a.xyz), a.w, b.x, b.y, b.zw);
}
