//! Joins detections into tracks, by hierarchical association. Neighbouring frames give tracklets, and those are joined
//! only end to start, so that a hand which is lost in a blur cannot turn into something that was there all along.

use super::detect::Found;
use roshambot_core::detection::Detection;
use roshambot_core::geometry::Square;

/// A detection adds to a track's worth if its confidence is above this.
const BREAK_EVEN: f32 = 0.12;
/// The longest that a hand may be out of sight: the top of a slow stroke, and a teasing pause.
const LONGEST_GAP_MS: f64 = 1600.0;
/// A track must be worth as much as this long a clear view of a hand.
const LEAST_WORTH_MS: f32 = 120.0;

/// A hand's detections, each with its frame, in order.
pub(super) type Linked = Vec<(usize, Detection)>;

/// The tracks, the best first.
pub(super) fn link(frames: &[Found], times_ms: &[f64], frame_ms: f32) -> Vec<Linked> {
    let mut tracklets = tracklets(frames);
    let mut tracks = Vec::new();
    loop {
        // The best chain that ends in each tracklet: its worth, and the tracklet before.
        let mut chains: Vec<(f32, Option<usize>)> = Vec::new();
        for tracklet in &tracklets {
            let joins = chains.iter().zip(&tracklets).enumerate().filter_map(|(at, (chain, earlier))| {
                Some((chain.0 - join_cost(earlier, tracklet, times_ms)?, Some(at)))
            });
            let (worth, before) =
                joins.fold((0.0, None), |best, one| if one.0 > best.0 { one } else { best });
            let own: f32 = tracklet.iter().map(|(_, detection)| detection.confidence() - BREAK_EVEN).sum();
            chains.push((worth + own * frame_ms, before));
        }
        let best = (0..chains.len()).max_by(|&a, &b| chains[a].0.total_cmp(&chains[b].0));
        let Some(last) = best.filter(|&last| chains[last].0 > LEAST_WORTH_MS) else { return tracks };
        let chain = std::iter::successors(Some(last), |&at| chains[at].1);
        let mut track: Linked = chain.flat_map(|at| tracklets.remove(at)).collect();
        track.sort_by_key(|&(frame, _)| frame);
        tracks.push(track);
    }
}

/// Runs of detections that plainly are of one hand, in order of their first frames.
fn tracklets(frames: &[Found]) -> Vec<Linked> {
    let mut tracklets: Vec<Linked> = Vec::new();
    for (frame, found) in frames.iter().enumerate() {
        let mut pairs = Vec::new();
        for (at, tracklet) in tracklets.iter().enumerate() {
            let &(seen, last) = &tracklet[tracklet.len() - 1];
            for (index, new) in found.detections.iter().enumerate().filter(|_| seen + 2 >= frame) {
                if last.crop.is_like(new.crop, 0.25, 1.45) {
                    let unlike = last.crop.distance(new.crop) + 0.5 * last.crop.size_ratio(new.crop).ln();
                    pairs.push((unlike + 0.1 * (frame - seen) as f32, at, index));
                }
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut free: Vec<_> = found.detections.iter().copied().map(Some).collect();
        for (_, at, index) in pairs {
            if tracklets[at].last().is_some_and(|&(seen, _)| seen < frame) {
                tracklets[at].extend(free[index].take().map(|detection| (frame, detection)));
            }
        }
        tracklets.extend(free.into_iter().flatten().map(|detection| vec![(frame, detection)]));
    }
    tracklets
}

/// What it costs to take `later` for the hand of `earlier`, in milliseconds of a clear view.
fn join_cost(earlier: &Linked, later: &Linked, times_ms: &[f64]) -> Option<f32> {
    let &(lost, from) = earlier.last()?;
    let &(found, to) = later.first()?;
    let gap_ms = times_ms[found] - times_ms[lost];
    (found > lost && gap_ms < LONGEST_GAP_MS).then(|| {
        let gap_ms = gap_ms as f32;
        // A stroke covers up to a crop in a frame, and a few in all.
        let reach = (0.45 + gap_ms / 200.0).min(1.5);
        let moved = Square::distance(from.crop, to.crop) / reach;
        let grown = from.crop.size_ratio(to.crop).ln() / 0.4;
        8.0 * (moved * moved + grown * grown) + 0.04 * gap_ms
    })
}
