// Elementary functions with a defined value for every argument. WGSL leaves its built-in ones
// undefined in places, or lets a GPU approximate them roughly. Each of these has the value that
// `maths/edge_cases.py` gives it in NumPy, and none gives NaN or infinity. They are branchless,
// choosing with `select`, so that `cpu/` can run one on a whole vector.

const MATHS_INFINITY = 1e30;
const MATHS_LARGEST_EXPONENT = 87.0;  // WGSL can still divide by e to this power

// Division may be off by 2.5 units in the last place, so that 6 / 3 can be 1.9999999. A quotient
// that is meant to be a whole number or a half is known by multiplying back, which is exact.
fn maths_divide(a: f32, b: f32) -> f32 {
    let divisor = select(b, 1.0 / MATHS_INFINITY, b == 0.0);
    let quotient = a / divisor;
    let nearest = 0.5 * round(2.0 * quotient);
    return select(quotient, nearest, nearest * divisor == a);
}

// The same holds for the root of a square.
fn maths_sqrt(x: f32) -> f32 {
    let root = sqrt(max(x, 0.0));
    let nearest = 0.5 * round(2.0 * root);
    return select(root, nearest, nearest * nearest == x);
}

// The remainder with the sign of b. It is measured from the nearest multiple, on which a rough
// division still lands, and not from the one below, which a rough division can miss by one.
fn maths_mod(a: f32, b: f32) -> f32 {
    let period = abs(b);
    let b_sign = select(1.0, -1.0, b < 0.0);
    let centred = b_sign * a - period * round(b_sign * a / max(period, 1.0 / MATHS_INFINITY));
    let tolerance = min(2.4e-7 * abs(a), min(period / 1024.0, 0.5));
    let remainder = abs(select(centred, centred + period, centred < 0.0));
    let limit = select(0.99999994 * period, 0.0, abs(centred) <= tolerance);
    return b_sign * min(remainder, limit);
}

// A float is a power of two times a mantissa. With a mantissa of 1, its exponent is the logarithm.
fn maths_log2(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let logarithm = select(log2(x), f32(bits >> 23u) - 127.0, (bits & 0x7fffffu) == 0u);
    return select(-MATHS_INFINITY, logarithm, x > 0.0);
}

fn maths_log(x: f32) -> f32 {
    return select(-MATHS_INFINITY, 0.693147181 * maths_log2(x), x > 0.0);
}

// x to an integer power below 32: exponentiation by squaring.
fn maths_whole_power(x: f32, n: u32) -> f32 {
    let x2 = x * x;
    let x4 = x2 * x2;
    let x8 = x4 * x4;
    let low = select(1.0, x, (n & 1u) != 0u) * select(1.0, x2, (n & 2u) != 0u);
    let high = select(1.0, x4, (n & 4u) != 0u) * select(1.0, x8, (n & 8u) != 0u);
    return low * high * select(1.0, x8 * x8, n >= 16u);
}

// WGSL's pow goes by way of a logarithm. So it takes no base at or below zero, and 10² is 99.99999.
fn maths_pow(x: f32, y: f32) -> f32 {
    let magnitude = abs(x);
    let product = maths_whole_power(magnitude, u32(min(abs(y), 31.0)));
    let is_whole = (y == floor(y)) & (abs(y) < 32.0);
    let power = select(pow(magnitude, y), select(product, 1.0 / product, y < 0.0), is_whole);
    let at_zero = select(f32(y == 0.0), MATHS_INFINITY, y < 0.0);
    let unsigned_power = select(min(power, exp(MATHS_LARGEST_EXPONENT)), at_zero, x == 0.0);
    return select(unsigned_power, -unsigned_power, (x < 0.0) & (fract(0.5 * y) == 0.5));
}

// A power such as 16 to the 3/4, which is whole but for the error of pow, is made whole.
fn maths_nearly_whole(x: f32) -> f32 {
    return select(x, round(x), abs(x - round(x)) < 1e-6 * abs(x));
}

// Near zero the two exponentials cancel, and Taylor's series takes over.
fn maths_sinh(x: f32) -> f32 {
    let growth = exp(clamp(x, -MATHS_LARGEST_EXPONENT, MATHS_LARGEST_EXPONENT));
    let series = x + x * (x * x) * (1.0 / 6.0 + x * x * (1.0 / 120.0));
    return select(0.5 * (growth - 1.0 / growth), series, abs(x) < 0.25);
}

fn maths_tanh(x: f32) -> f32 {
    let s = x * x;
    let series = x + x * s * (-1.0 / 3.0 + s * (2.0 / 15.0 - s * (17.0 / 315.0)));
    let magnitude = 1.0 - 2.0 / (exp(min(2.0 * abs(x), MATHS_LARGEST_EXPONENT)) + 1.0);
    return select(select(magnitude, -magnitude, x < 0.0), series, abs(x) < 0.2);
}

// WGSL promises a sine of three digits, and only from −π to π. This one is good to about 2e-7. Its
// polynomial, like the arctangent's, was fitted at Chebyshev nodes.
fn maths_sin(x: f32) -> f32 {
    let half_turns = round(x * 0.318309886);
    return maths_sine_near(x, half_turns) * (1.0 - 4.0 * fract(0.5 * half_turns));
}

fn maths_cos(x: f32) -> f32 {
    let half_turns = floor(x * 0.318309886);
    return maths_sine_near(x, half_turns + 0.5) * (4.0 * fract(0.5 * half_turns) - 1.0);
}

// The sine of x − half_turns × π, by Cody and Waite's range reduction (1980): π is subtracted in
// three parts, of which the first two have so few digits that their products are exact.
fn maths_sine_near(x: f32, half_turns: f32) -> f32 {
    let reduced = fma(half_turns, -3.0, x) - half_turns * 0.140625 - half_turns * 9.67653590e-4;
    let s = reduced * reduced;
    let series = fma(s, fma(s, fma(s, 2.63475639e-6, -1.98227395e-4), 0.00833324214), -0.16666666);
    return clamp(fma(reduced * s, series, reduced), -1.0, 1.0);
}

fn maths_tan(x: f32) -> f32 {
    let cosine = maths_cos(x);
    return maths_sin(x) / select(cosine, 1.0 / MATHS_INFINITY, cosine == 0.0);
}

// The angle is found in the first octant, and then reflected into place.
fn maths_atan2(y: f32, x: f32) -> f32 {
    let slope = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-37);
    let s = slope * slope;
    let s2 = s * s;
    let low = (-0.333333231 + 0.199986812 * s) + s2 * (-0.142570449 + 0.108657591 * s);
    let high = (-0.0800968172 + 0.0489143216 * s) + s2 * (-0.0200267477 + 0.00386673892 * s);
    var angle = slope + slope * s * (low + s2 * s2 * high);
    angle = select(angle, 1.57079633 - angle, abs(y) > abs(x));
    angle = select(angle, 3.14159265 - angle, x < 0.0);
    return select(angle, -angle, y < 0.0);
}

// The other side of a right triangle that has a side x and a hypotenuse of 1.
fn maths_other_side(x: f32) -> f32 {
    return sqrt(max((1.0 - x) * (1.0 + x), 0.0));
}
