//! Gives each detection to the track that it costs the least, and spawns and drops tracks.

use arrayvec::ArrayVec;

use super::track::{SPAWN_CONFIDENCE, Track};
use crate::detection::{Detection, Reading};
use crate::geometry::{Rect, Square};
use crate::sample::{MOST_TRACKS, Neighbour, Observation, Sample, TrackId};
use crate::time::Timestamp;

/// A detection that costs every track more than this is another hand, or none.
const GATE: f32 = 5.0;
/// Another track takes the lead when it is this many times more salient.
const LEAD_HYSTERESIS: f32 = 1.4;

/// A sample of each track, and of [`TrackId::UNSEEN`].
pub type Samples = ArrayVec<Sample, { MOST_TRACKS + 1 }>;

#[derive(Default)]
pub struct Tracker {
    /// The play area.
    area: Rect,
    tracks: ArrayVec<Track, MOST_TRACKS>,
    /// The track that was last confirmed, as it was before. A search of the same frame may know better.
    before_confirming: Option<(Timestamp, Track)>,
    /// The number of the newest track. It outlasts a reset, so that later tracks have ids of their own.
    spawned: u32,
    leading: Option<TrackId>,
    motion_energy: f32,
}

impl Tracker {
    /// Drops every track.
    pub fn reset(&mut self) {
        *self = Self { area: self.area, spawned: self.spawned, ..Self::default() };
    }

    /// Sets the play area, and drops every track if that is another one.
    pub fn set_area(&mut self, area: Rect) {
        if std::mem::replace(&mut self.area, area) != area {
            self.reset();
        }
    }

    /// The crop that should hold `wanted` if that is being tracked, or else the leading hand.
    pub fn predict(&self, wanted: Option<TrackId>, now: Timestamp) -> Option<(TrackId, Square)> {
        let track = [wanted, self.leading].into_iter().find_map(|id| self.track(id?))?;
        Some((track.id, track.filter.predict(now, self.area).crop))
    }

    /// The crop that should hold each hand that was seen lately, but not yet in this frame.
    pub fn predicted_crops(&self, now: Timestamp, except: Option<TrackId>) -> impl Iterator<Item = Square> {
        let is_due =
            move |track: &&Track| track.seen != now && track.is_fresh(now) && Some(track.id) != except;
        self.tracks.iter().filter(is_due).map(move |track| track.filter.predict(now, self.area).crop)
    }

    /// A detection that was made without the finder, with the score and motion that its track last had.
    pub fn with_last_scores(&self, id: TrackId, detection: Detection) -> Detection {
        let last = self.track(id).map_or(detection, |track| track.detection);
        Detection { score: last.score, motion: last.motion, ..detection }
    }

    /// The part of the association cost that needs no reading.
    pub fn position_cost(&self, id: TrackId, crop: Square, now: Timestamp) -> f32 {
        self.track(id).map_or(f32::MAX, |track| track.position_cost(crop, now, self.area))
    }

    /// Gives a track's sample ahead of the search, if the detection is a hand, and that one. The forecaster judges
    /// how clear it is.
    pub fn confirm(
        &mut self,
        id: TrackId,
        detection: Detection,
        frame: u64,
        now: Timestamp,
    ) -> Option<Sample> {
        let is_plausible = detection.reading.is_hand() && is_within(detection.crop, self.area);
        let (index, _) = self.cheapest_pair(&[detection], now).filter(|_| is_plausible)?;
        let track = self.tracks.get_mut(index).filter(|track| track.id == id)?;
        self.before_confirming = Some((now, *track));
        track.update(detection, now, self.area);
        Some(self.sample(Some(&self.tracks[index]), frame, now))
    }

    /// Associates the detections of a search. Gives a sample of each track that has had none in this frame.
    pub fn update(
        &mut self,
        detections: &[Detection],
        motion_energy: f32,
        frame: u64,
        now: Timestamp,
    ) -> Samples {
        self.motion_energy = motion_energy;
        let confirmed =
            self.before_confirming.take().filter(|&(time, _)| time == now).map(|(_, track)| track);
        for track in &mut self.tracks {
            *track = confirmed.filter(|before| before.id == track.id).unwrap_or(*track);
            track.detection.score = 0.0;
        }
        self.tracks.retain(|track| !track.has_expired(now));
        let mut unmatched: ArrayVec<Detection, 16> =
            detections.iter().filter(|one| is_within(one.crop, self.area)).take(16).copied().collect();
        while let Some((track, detection)) = self.cheapest_pair(&unmatched, now) {
            self.tracks[track].update(unmatched.remove(detection), now, self.area);
        }
        for detection in unmatched.into_iter().filter(|one| one.confidence() > SPAWN_CONFIDENCE) {
            self.spawn(detection, now);
        }
        self.choose_leading(now);
        let unsampled =
            self.tracks.iter().filter(|track| confirmed.is_none_or(|confirmed| confirmed.id != track.id));
        unsampled.map(Some).chain([None]).map(|track| self.sample(track, frame, now)).collect()
    }

    /// That of `wanted`, or else of the leading track, if it was in view at the last search.
    pub fn latest_reading(&self, wanted: Option<TrackId>, now: Timestamp) -> Option<Reading> {
        let mut tracks = [wanted, self.leading].into_iter().filter_map(|id| self.track(id?));
        tracks.find(|track| track.is_in_view(now)).map(|track| track.detection.reading)
    }

    fn track(&self, id: TrackId) -> Option<&Track> {
        self.tracks.iter().find(|track| track.id == id)
    }

    /// The indices of the unmatched track and the detection that cost the least.
    fn cheapest_pair(&self, detections: &[Detection], now: Timestamp) -> Option<(usize, usize)> {
        let unmatched = self.tracks.iter().enumerate().filter(|(_, track)| track.seen != now);
        let pairs = unmatched.flat_map(|(index, track)| {
            let possible = detections.iter().enumerate().filter(move |(_, one)| track.may_take(one, now));
            possible.map(move |(detection, one)| (track.cost(one, now, self.area), (index, detection)))
        });
        pairs.filter(|&(cost, _)| cost < GATE).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pair)| pair)
    }

    /// Starts a track outside the crops of the others, if need be in place of the least confident that is out of sight.
    fn spawn(&mut self, detection: Detection, now: Timestamp) {
        // A smeared hand can be detected at both its ends.
        let holds_it = |track: &Track| track.seen == now && track.filter.crop.distance(detection.crop) < 0.5;
        if self.tracks.iter().any(holds_it) {
            return;
        }
        if self.tracks.is_full() {
            let unmatched = self.tracks.iter().enumerate().filter(|(_, track)| track.seen != now);
            let Some((least, _)) = unmatched.min_by(|a, b| a.1.confidence.total_cmp(&b.1.confidence)) else {
                return;
            };
            self.tracks.remove(least);
        }
        self.spawned = self.spawned.wrapping_add(1).max(1);
        self.tracks.push(Track::new(TrackId(self.spawned), detection, now));
    }

    fn choose_leading(&mut self, now: Timestamp) {
        let salience = |track: &Track| {
            track.salience(now) * if Some(track.id) == self.leading { LEAD_HYSTERESIS } else { 1.0 }
        };
        self.leading =
            self.tracks.iter().max_by(|a, b| salience(a).total_cmp(&salience(b))).map(|track| track.id);
    }

    fn sample(&self, track: Option<&Track>, frame: u64, now: Timestamp) -> Sample {
        let id = track.map_or(TrackId::UNSEEN, |track| track.id);
        let others = self.tracks.iter().filter(|other| other.id != id && other.is_fresh(now));
        let seen = track.filter(|track| track.seen == now).map(|track| Observation {
            reading: track.detection.reading,
            score: track.detection.score,
            motion: track.detection.motion,
            size: track.square().side / (self.area.width() * self.area.height()).max(1.0).sqrt(),
            margin: track.square().margin(self.area),
            near: neighbour(track, others.clone()),
        });
        Sample {
            frame,
            time: now,
            track: id,
            leading: self.leading == Some(id),
            motion_energy: self.motion_energy,
            others_speed: others.map(|other| other.speed() * other.confidence).fold(0.0, f32::max),
            seen,
        }
    }
}

fn neighbour<'a>(track: &Track, others: impl Iterator<Item = &'a Track>) -> Option<Neighbour> {
    let neighbours = others.filter(|other| other.is_established()).map(|other| Neighbour {
        offset: (other.square().centre - track.square().centre) * track.square().side.recip(),
        open: other.detection.reading.fingers.iter().sum::<f32>() / 4.0,
        peak_speed: 1000.0 * other.filter.peak_speed,
    });
    neighbours.min_by(|a, b| a.offset.length().total_cmp(&b.offset.length()))
}

/// A hand counts until the centre of its crop is a little way outside the play area.
fn is_within(crop: Square, area: Rect) -> bool {
    crop.margin(area) > -0.2
}
