// The fraction of each pixel's light that the overlay does not hide. start.wgsl writes it.

@group(0) @binding(12) var<storage, read_write> unhidden: array<f32>;

fn unhidden_fraction(pixel: u32) -> f32 {
    if OVERLAY_HIDES_LIGHT {
        return unhidden[pixel];
    }
    return 1.0;
}
