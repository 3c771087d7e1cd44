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
/// Bounds the cost of a crowd.
const MOST_TRACKS: usize = 16;
/// A hand keeps the size of its crop, whereas two arms can pass for one large hand. Its size is that of so many crops,
/// and changes by less than this factor across a gap.
const SIZED: usize = 12;
const MOST_GROWTH: f32 = 1.8;
/// A hand can run into another if this fraction of its box was changing when it was lost.
const MERGING: f32 = 0.2;

/// A hand's detections, each with its frame, in order.
pub(super) type Linked = Vec<(usize, Detection)>;

/// The best way to reach the end of a tracklet.
#[derive(Clone, Copy)]
struct Chain {
    worth: f32,
    /// The tracklet before.
    before: Option<usize>,
    size: Size,
}

/// The mean logarithm of the sides of some crops, weighted by confidence.
#[derive(Clone, Copy)]
struct Size {
    log: f32,
    weight: f32,
}

/// The tracks, the best first.
pub(super) fn link(frames: &[Found], times_ms: &[f64], frame_ms: f32) -> Vec<Linked> {
    let mut tracklets = tracklets(frames);
    let tracks: Vec<_> =
        std::iter::from_fn(|| take_best(&mut tracklets, times_ms, frame_ms)).take(MOST_TRACKS).collect();
    tracks.iter().map(|track| with_merges(track, &tracks, times_ms)).collect()
}

fn take_best(tracklets: &mut Vec<Linked>, times_ms: &[f64], frame_ms: f32) -> Option<Linked> {
    let mut chains: Vec<Chain> = Vec::new();
    for tracklet in tracklets.iter() {
        let start = Size::of(&tracklet[..tracklet.len().min(SIZED)]);
        let end = Size::of(&tracklet[tracklet.len().saturating_sub(SIZED)..]);
        let mut best = Chain { worth: 0.0, before: None, size: end };
        for (at, (chain, earlier)) in chains.iter().zip(tracklets.iter()).enumerate() {
            let Some(cost) = join_cost(earlier, tracklet, chain.size.log - start.log, times_ms) else {
                continue;
            };
            if chain.worth - cost > best.worth {
                best = Chain { worth: chain.worth - cost, before: Some(at), size: chain.size.then(end) };
            }
        }
        best.worth += frame_ms * tracklet.iter().map(|(_, one)| one.confidence() - BREAK_EVEN).sum::<f32>();
        chains.push(best);
    }
    let last = (0..chains.len()).max_by(|&a, &b| chains[a].worth.total_cmp(&chains[b].worth))?;
    (chains[last].worth > LEAST_WORTH_MS).then(|| {
        let chain = std::iter::successors(Some(last), |&at| chains[at].before);
        let mut track: Linked = chain.flat_map(|at| tracklets.remove(at)).collect();
        track.sort_by_key(|&(frame, _)| frame);
        track
    })
}

impl Size {
    fn of(detections: &[(usize, Detection)]) -> Self {
        let weight: f32 = detections.iter().map(|(_, one)| one.confidence()).sum();
        let total: f32 = detections.iter().map(|(_, one)| one.confidence() * one.crop.side.ln()).sum();
        Self { log: total / weight, weight }
    }

    /// That of the latest few crops, once `later` ones have followed.
    fn then(self, later: Self) -> Self {
        let kept = self.weight.min(SIZED as f32 - later.weight).max(0.0);
        let weight = kept + later.weight;
        Self { log: (kept * self.log + later.weight * later.log) / weight, weight }
    }
}

/// A fist that lands in the other palm is seen as one with it, so a hand that is lost beside another shares its detections.
fn with_merges(track: &Linked, tracks: &[Linked], times_ms: &[f64]) -> Linked {
    let mut merged = Linked::new();
    for (at, &(lost, last)) in track.iter().enumerate() {
        merged.push((lost, last));
        let found = track.get(at + 1).map_or(times_ms.len(), |&(found, _)| found);
        let in_gap = |&(frame, _): &(usize, Detection)| {
            frame < found && times_ms[frame] - times_ms[lost] < LONGEST_GAP_MS
        };
        let onward = tracks.iter().map(|other| &other[other.partition_point(|&(frame, _)| frame <= lost)..]);
        let mut beside = onward.filter(|onward| {
            onward
                .first()
                .is_some_and(|&(frame, next)| frame <= lost + 3 && next.crop.is_like(last.crop, 0.7, 1.7))
        });
        if found > lost + 3
            && last.motion > MERGING
            && let Some(onward) = beside.next()
        {
            merged.extend(onward.iter().copied().take_while(in_gap));
        }
    }
    merged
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

/// What it costs to take `later` for the hand of `earlier`, in milliseconds of a clear view. `grown` is the logarithm of
/// the ratio of their sizes.
fn join_cost(earlier: &Linked, later: &Linked, grown: f32, times_ms: &[f64]) -> Option<f32> {
    let &(lost, from) = earlier.last()?;
    let &(found, to) = later.first()?;
    let gap_ms = times_ms[found] - times_ms[lost];
    (found > lost && gap_ms < LONGEST_GAP_MS && grown.abs() < MOST_GROWTH.ln()).then(|| {
        let gap_ms = gap_ms as f32;
        // A stroke covers up to a crop in a frame, and a few in all.
        let reach = (0.45 + gap_ms / 200.0).min(1.5);
        let moved = Square::distance(from.crop, to.crop) / reach;
        let grown = grown / 0.25;
        8.0 * (moved * moved + grown * grown) + 0.04 * gap_ms
    })
}
