// Which sample of which pixel a slot holds. A pixel's samples are neighbours in the queue, so that
// neighbouring rays are coherent: they visit the same nodes of the BVH.

@group(0) @binding(12) var pixels: texture_2d<u32>;  // their numbers, four to a texel

fn pixel_of(slot: u32) -> u32 {
    let listed = slot / job.sample_count;
    return fetch_bits(pixels, listed >> 2u)[listed & 3u];
}

fn sample_index(slot: u32) -> u32 {
    return job.first_sample + slot % job.sample_count;
}

fn pixel_seed(slot: u32) -> u32 {
    return hash(pixel_of(slot) + hash(job.seed));
}
