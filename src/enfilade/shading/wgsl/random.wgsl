// Low-discrepancy numbers: Sobol's sequence with Owen scrambling. From a sample's index and a seed
// comes a point of the unit square. The points look random from one seed to the next, but those of
// one seed are stratified, so a pixel converges faster than with independent numbers.

// #import shading/warps

// A permutation in which each bit depends only on those below it (Laine and Karras, 2011). On
// reversed bits, that is Owen scrambling.
fn laine_karras_permutation(value: u32, seed: u32) -> u32 {
    var x = value + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Point `index` of the sequence, shuffled and scrambled as Brent Burley does (2020). The first 2ⁿ
// points fall one into each of 2ⁿ equal cells.
fn sobol(index: u32, seed: u32) -> vec2f {
    // Shuffle the order of the points. The first coordinate is the index with its bits reversed.
    let x = reverseBits(laine_karras_permutation(reverseBits(index), seed));
    // The second coordinate multiplies the bits by Pascal's triangle, modulo 2.
    var y = x;
    y ^= (y >> 1u) & 0x55555555u;
    y ^= (y >> 2u) & 0x33333333u;
    y ^= (y >> 4u) & 0x0f0f0f0fu;
    y ^= (y >> 8u) & 0x00ff00ffu;
    y ^= y >> 16u;
    // Scramble both, and keep the 24 bits that an f32 holds.
    let scrambled = vec2u(laine_karras_permutation(x, hash(seed)), laine_karras_permutation(y, hash(seed + 1u)));
    return vec2f(reverseBits(scrambled) >> vec2u(8u)) / 16777216.0;
}
