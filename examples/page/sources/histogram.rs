// Each index is checked, and a failed check is cold.
#[no_mangle]
pub fn histogram(samples: &[u8], bins: &mut [u32]) {
    for &sample in samples {
        bins[sample as usize / 16] += 1;
    }
}
