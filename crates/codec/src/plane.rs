//! The stream: for each block its predictor and its class, as differences from the last block's, then its residuals.

use constriction::UnwrapInfallible;
use constriction::stream::queue::{DefaultRangeDecoder, DefaultRangeEncoder};
use constriction::stream::{Decode, Encode};

use crate::distributions::{DISTRIBUTIONS, class_of, magnitude};
use crate::padded::{BLOCK_SAMPLES, BLOCK_WIDTH, Padded, block_count};
use crate::predictor::Predictor;
use roshambot_core::picture::{GreyImage, GreyView};

/// No block takes less than half a bit, so a few bytes cannot ask for a huge plane.
const MOST_BLOCKS_A_BYTE: usize = 16;

#[derive(Clone, Copy, Default)]
struct Header {
    predictor: u8,
    class: u8,
}

impl Header {
    /// The class by which the next header is coded. Blocks that have not changed come in runs.
    fn class_of_next(self) -> usize {
        if self.class == 0 { 11 } else { 15 }
    }
}

/// Appends `plane` to `bytes`. If `before` has another size, it counts as black. Neither may be interleaved.
pub fn encode(plane: GreyView<'_>, before: GreyView<'_>, bytes: &mut Vec<u8>) {
    let [now, before] = [plane, before].map(|one| Padded::of(one, plane.width(), plane.height()));
    let distributions = &*DISTRIBUTIONS;
    let mut coder = DefaultRangeEncoder::new();
    let mut last = Header::default();
    for rows in now.blocks() {
        let count = rows.len() * BLOCK_WIDTH;
        let candidates = residuals(&now, &before, rows);
        let sums = candidates.iter().map(|block| block.iter().map(|&one| u16::from(magnitude(one))).sum());
        let (sum, predictor) = sums.zip(0..).min().expect("there are predictors");
        let header = Header { predictor, class: class_of(sum) };
        let changes = [header.predictor.wrapping_sub(last.predictor), header.class.wrapping_sub(last.class)];
        let best = &candidates[usize::from(predictor)][..if sum == 0 { 0 } else { count }];
        for (symbols, class) in [(&changes[..], last.class_of_next()), (best, header.class.into())] {
            coder.encode_iid_symbols(symbols, &distributions[class]).expect("every byte has a probability");
        }
        last = header;
    }
    bytes.extend(coder.into_compressed().unwrap_infallible().into_iter().flat_map(u32::to_le_bytes));
}

/// A block's residuals by each predictor.
fn residuals(now: &Padded, before: &Padded, rows: impl Iterator<Item = usize>) -> [[u8; BLOCK_SAMPLES]; 4] {
    let mut candidates = [[0; BLOCK_SAMPLES]; 4];
    for (y, start) in rows.enumerate() {
        let now = now.window(start);
        let before = before.window(start);
        for (predictor, block) in Predictor::ALL.into_iter().zip(&mut candidates) {
            for (x, residual) in block[y * BLOCK_WIDTH..][..BLOCK_WIDTH].iter_mut().enumerate() {
                *residual = now.row[x + 1].wrapping_sub(predictor.predict(&now, &before, x, now.row[x]));
            }
        }
    }
    candidates
}

/// Turns `plane`, which is what [`encode`] had as `before`, into the next. `None` if `bytes` cannot be one of this size.
pub fn decode(bytes: &[u8], width: usize, height: usize, plane: &mut GreyImage) -> Option<()> {
    if !(1..=MOST_BLOCKS_A_BYTE * bytes.len()).contains(&block_count(width, height)) {
        return None;
    }
    let before = Padded::of(plane.view(), width, height);
    let mut now = Padded::of(plane.view(), width, height);
    let distributions = &*DISTRIBUTIONS;
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let mut coder = DefaultRangeDecoder::from_compressed(words).unwrap_infallible();
    let mut take = |class: usize| coder.decode_symbol(distributions.get(class)?).ok();
    let mut header = Header::default();
    for rows in now.blocks() {
        let class = header.class_of_next();
        header.predictor = header.predictor.wrapping_add(take(class)?);
        header.class = header.class.wrapping_add(take(class)?);
        let predictor = *Predictor::ALL.get(usize::from(header.predictor))?;
        let mut residuals = [0; BLOCK_SAMPLES];
        if header.class > 0 {
            for residual in &mut residuals[..rows.len() * BLOCK_WIDTH] {
                *residual = take(header.class.into())?;
            }
        }
        for (start, residuals) in rows.zip(residuals.as_chunks::<BLOCK_WIDTH>().0) {
            let before = before.window(start);
            let window = now.window(start);
            let mut left = window.row[0];
            let row: [u8; BLOCK_WIDTH] = std::array::from_fn(|x| {
                left = residuals[x].wrapping_add(predictor.predict(&window, &before, x, left));
                left
            });
            now.samples[start..][..BLOCK_WIDTH].copy_from_slice(&row);
        }
    }
    plane.reshape(width, height);
    plane.pixels_mut().chunks_mut(width).zip(now.rows()).for_each(|(to, from)| to.copy_from_slice(from));
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: usize, height: usize, mut level: impl FnMut(usize, usize) -> u8) -> GreyImage {
        let mut plane = GreyImage::new(width, height);
        plane.pixels_mut().iter_mut().enumerate().for_each(|(at, to)| *to = level(at % width, at / width));
        plane
    }

    /// Checks that `plane` comes back, and gives its bytes.
    fn round_trip(plane: &GreyImage, before: &GreyImage) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode(plane.view(), before.view(), &mut bytes);
        let mut decoded = before.clone();
        assert_eq!(decode(&bytes, plane.width(), plane.height(), &mut decoded), Some(()));
        assert!(decoded == *plane, "{}x{}", plane.width(), plane.height());
        bytes
    }

    #[test]
    fn any_plane_comes_back_after_any_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut before = GreyImage::new(1, 1);
        for _ in 0..200 {
            let width = random.usize(1..70);
            let height = random.usize(1..30);
            for _ in 0..4 {
                let noise = u8::MAX.unbounded_shr(random.u32(0..9));
                let slope = random.usize(0..3) * 64;
                let plane =
                    drawn(width, height, |x, y| ((x + y) * slope + usize::from(random.u8(..=noise))) as u8);
                round_trip(&plane, &before);
                before = plane;
            }
        }
    }

    #[test]
    fn a_still_scene_costs_little_more_than_its_noise() {
        let mut random = fastrand::Rng::with_seed(2);
        let scene = drawn(640, 480, |_, _| random.u8(..250));
        assert!(round_trip(&scene, &scene).len() < 300);
        // Four levels are two bits.
        let noisy = drawn(640, 480, |x, y| scene.view().row(y)[x] + random.u8(..4));
        assert!(round_trip(&noisy, &scene).len() < 640 * 480 * 7 / 16);
    }

    #[test]
    fn damaged_bytes_give_a_plane_or_are_refused() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut plane = GreyImage::new(1, 1);
        let whole = round_trip(&drawn(40, 20, |x, y| (x * y) as u8), &plane);
        assert_eq!(decode(&whole, 16_384, 16_384, &mut plane), None);
        for _ in 0..2000 {
            let mut bytes = whole[..random.usize(1..=whole.len())].to_vec();
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            assert!(decode(&bytes, 40, 20, &mut plane).is_none() || plane.pixels().len() == 800);
        }
    }
}
