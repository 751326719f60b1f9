// Small tools that every shader uses: reading tables, and vectors, bases and transforms.

const PI = 3.14159265;
const TAU = 6.28318531;
const MAX_HALF_FLOAT = 6e4;  // a little under 65,504, the most that a 16-bit float holds

// Row `index` of a long array that is kept in a texture 4096 texels wide (see rows.py).
fn fetch_bits(rows: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(rows, vec2u(index & 4095u, index >> 12u), 0);
}

fn fetch(rows: texture_2d<u32>, index: u32) -> vec4f {
    return bitcast<vec4f>(fetch_bits(rows, index));
}

// An affine transform, from four rows that hold its columns.
fn fetch_affine(rows: texture_2d<u32>, first: u32) -> mat4x3f {
    let axes = mat3x3f(fetch(rows, first).xyz, fetch(rows, first + 1u).xyz, fetch(rows, first + 2u).xyz);
    return mat4x3f(axes[0], axes[1], axes[2], fetch(rows, first + 3u).xyz);
}

fn max_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// Like `normalize`, but a zero vector stays zero.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-37));
}

// How far round the y axis a direction is, from 0 to 1, with −z in the middle. The tiny addend is
// for the poles, since atan2(0, 0) is undefined.
fn longitude_of(direction: vec3f) -> f32 {
    return atan2(direction.x, 1e-20 - direction.z) / TAU + 0.5;
}

// An orthonormal basis whose last vector is `z` (Duff et al., 2017). `basis * v` takes a vector out
// of that frame, and `v * basis` takes it in.
fn orthonormal_basis(z: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, z.z >= 0.0);
    let a = -1.0 / (side + z.z);
    let b = z.x * z.y * a;
    return mat3x3f(
        vec3f(1.0 + side * z.x * z.x * a, side * b, -side * z.x),
        vec3f(b, side + z.y * z.y * a, -z.y),
        z,
    );
}

// The matrix that carries normals along when `m` carries points: the inverse transpose, times the
// size of the determinant. It scales a unit normal by the factor by which `m` scales that area.
fn normal_matrix(m: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * select(-1.0, 1.0, dot(m[0], cofactors[0]) >= 0.0);
}

// Scale, then turn about the fixed x, y and z axes in that order, then move.
fn placement(position: vec3f, angles: vec3f, scale: vec3f) -> mat4x4f {
    // WGSL promises an accurate sine only from −π to π.
    let rotation = radians(angles - 360.0 * round(angles / 360.0));
    let s = sin(rotation);
    let c = cos(rotation);
    let about_x = mat3x3f(1.0, 0.0, 0.0, 0.0, c.x, s.x, 0.0, -s.x, c.x);
    let about_y = mat3x3f(c.y, 0.0, -s.y, 0.0, 1.0, 0.0, s.y, 0.0, c.y);
    let about_z = mat3x3f(c.z, s.z, 0.0, -s.z, c.z, 0.0, 0.0, 0.0, 1.0);
    let m = about_z * about_y * about_x;
    return mat4x4f(
        vec4f(m[0] * scale.x, 0.0),
        vec4f(m[1] * scale.y, 0.0),
        vec4f(m[2] * scale.z, 0.0),
        vec4f(position, 1.0),
    );
}
