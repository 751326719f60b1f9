// `gather`: each pixel sends a ray from one more of its points in one more direction. Its value is
// the mean of what such rays find.

const UNIFORM = 0u;
const STRATIFIED = 1u;

struct Numbers {
    position: vec2f,
    direction: f32,
    wavelength: f32,
}

fn numbers_for(index: u32, seed: u32) -> Numbers {
    let position = index / DIRECTIONS;
    let for_position = random_pair(seed + 0x9e3779b9u * position + 1u);
    let for_ray = random_pair(seed + 0x9e3779b9u * index + 2u);
    if SAMPLING == UNIFORM {
        return Numbers(for_position, for_ray.x, for_ray.y);
    }
    if SAMPLING == STRATIFIED {
        // One random point in each cell of a grid, and one direction in each slice of the circle.
        let cell = vec2f(vec2u(position % COLUMNS, position % POSITIONS / COLUMNS));
        let grid = vec2f(vec2u(COLUMNS, POSITIONS / COLUMNS));
        let slice = (f32(index % DIRECTIONS) + for_ray.x) / f32(DIRECTIONS);
        return Numbers((cell + for_position) / grid, min(slice, 0.99999994), for_ray.y);
    }
    let pair = sobol(index, seed);
    return Numbers(sobol(position, hash(seed + 2u)), pair.x, pair.y);
}

// A source of one wavelength is seen only by a ray that has just that one. So half of the rays take
// those wavelengths, and the rest any. These are what a source of each sort then counts for.
var<private> worth: vec2f;

fn pick_wavelength(u: f32) {
    let is_line = LINE_COUNT > 0u && u >= 0.5;
    let line = fetch(table, FIRST_LINE + u32(saturate(2.0 * u - 1.0) * f32(LINE_COUNT))).x;
    let spread = select(1.0, 2.0, LINE_COUNT > 0u);
    set_wavelength(select(mix(SHORTEST, LONGEST, spread * u), line, is_line));
    var twins = 0.0;
    for (var n = 0u; n < LINE_COUNT; n++) {
        twins += f32(fetch(table, FIRST_LINE + n).x == line);
    }
    worth = select(vec2f(spread, 0.0), vec2f(0.0, 2.0 * f32(LINE_COUNT) / max(twins, 1.0)), is_line);
}

fn light_of(row: vec4f) -> vec3f {
    if !IS_SPECTRAL {
        return row.rgb;
    }
    return spread_light(row) * worth.x + row.rgb * worth.y * f32(row.w == wavelength);
}

// Very long paths are costly, so each time that their bounces double, half of them go on with twice
// the light. Neighbouring pixels share this number, since a GPU makes them wait for each other.
fn long_path_number(pixel: u32, index: u32) -> f32 {
    return sobol(index, pixel_seed(pixel - pixel % job.size.x % 64u) + 9u).x;
}

fn radiance_along(start: Photon, index: u32, seed: u32, for_long_paths: f32) -> vec3f {
    var p = start;
    var journey = journey_from(p.ray.origin);
    var sum = vec3f(0.0);
    var stands_for = 1.0;  // so many paths, once others have been ended
    for (var bounce = 0u; ; bounce++) {
        // Find the next edge, and add the light that it gives off; or the ambient light, if there is none.
        let m = meet(p, 0.0);
        if HAS_BOUNCES && are_loops_cut() {
            // The driver will go no farther. That is an error, unless the path was a very long one.
            if bounce <= TRAPPED_BOUNCES {
                status.gave_up = 1u;
            }
            break;
        }
        journey = journey_to(m, journey, p, bounce);
        p.light *= transmittance(p.medium, m.distance);
        let has_escaped = m.distance == ENDLESS;
        let glows = m.surface != NOTHING && m.surface == m.beyond;
        let source = select(piece_row(m.surface, 3u), fetch(table, AMBIENT_ROW), has_escaped);
        sum += stands_for * p.light * light_of(source) * f32(glows || has_escaped);
        if !HAS_BOUNCES {
            break;
        }

        // Reflect, refract or scatter.
        let own = hash(seed + 16u * bounce + 3u);
        let chance = random_pair(own + 0x9e3779b9u * index);
        var u = chance;
        if SAMPLING > STRATIFIED {
            u = sobol(index, own);
        }
        let outcome = interact(p, m, u, own + 0x85ebca6bu * index + 1u, false);
        p = outcome.photon;
        if HAS_GLOWS && outcome.is_matte {
            p = aimed_again(p, m.edge.normal, random_pair(own + 0x9e3779b9u * index + 5u));
        }
        p.light = survivor(p.light, bounce, random_pair(own + 0x9e3779b9u * index + 7u).x);
        stands_for *= select(1.0, 2.0, f32(bounce + 1u) == stands_for * f32(FULL_BOUNCES));
        if has_escaped || is_spent(journey, bounce) || largest(p.light) <= 0.0 || for_long_paths * stands_for >= 1.0 {
            break;
        }
    }
    return sum;
}

// Half of the rays that leave a matte surface are aimed too, so that small lights are found.
fn aimed_again(scattered: Photon, normal: vec2f, u: vec2f) -> Photon {
    var p = scattered;
    let dealer = dealer_at(p.ray.origin);
    let aimed_at = pick_target(dealer, u.x);
    let is_aimed = u.y < 0.5;
    p.ray.direction = select(p.ray.direction, sample_aim(aimed_at, p.ray.origin), is_aimed);
    let matte = 0.5 * max(dot(p.ray.direction, normal), 0.0);
    let aimed = aim_density(dealer, p.ray, select(NOTHING, aimed_at.number, is_aimed), false);
    p.light *= 2.0 * matte / max(matte + aimed, 1e-20);
    return p;
}

fn one_sample(pixel: u32, dealer: Dealer, index: u32, seed: u32) -> vec3f {
    let u = numbers_for(index, seed);
    if IS_SPECTRAL {
        pick_wavelength(u.wavelength);
    }
    let point = in_pixel(pixel, u.position);
    let medium = medium_at(point);
    let aimed_at = pick_target(dealer, u.direction);
    let ray = Ray(point, sample_aim(aimed_at, point));

    // From inside an opaque piece no ray need go, and it is sent where it meets nothing.
    let is_buried = is_opaque(medium);
    let start = Ray(select(point, 4.0 * FAR * ray.direction, is_buried), ray.direction);
    let weight = select(0.0, 1.0 / (TAU * aim_density(dealer, ray, aimed_at.number, false)), TARGET_COUNT > 0u);
    let found = radiance_along(Photon(start, vec3f(1.0), medium), index, seed, long_path_number(pixel, index));

    // The ambient light is known, so only what the ray finds instead of it is left to chance.
    let change = as_seen(found - light_of(fetch(table, AMBIENT_ROW)), wavelength);
    return select(fetch(table, FIRST_GLOW - 1u).rgb + weight * change, vec3f(0.0), is_buried);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.size.x * job.size.y {
        return;
    }
    var sum = sums[id.x];
    let fill = fills[id.x].rgb;
    let seed = pixel_seed(id.x);
    let dealer = dealer_at(in_pixel(id.x, vec2f(0.5)));
    for (var n = 1u; ; n++) {
        sum += vec4f(fill + one_sample(id.x, dealer, u32(sum.w), seed), 1.0);
        if n == AT_ONCE {
            break;
        }
    }
    sums[id.x] = sum;
    if !HAS_BOUNCES {
        check_loops();
    }
}
