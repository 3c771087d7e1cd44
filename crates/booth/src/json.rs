//! A snapshot as the scoreboard reads it. Scripts read it too, so fields are only ever added.

use serde_json::{Value, json};

use crate::snapshot::{Played, Showing, Snapshot};
use crate::stills::RecentStills;
use roshambot_core::event::Round;
use roshambot_core::round::WristTiming;

impl Snapshot {
    /// What anyone may see.
    pub fn to_json(&self) -> Value {
        json!({
            "source": self.source,
            "mode": self.setup.tuning.mode,
            "stopped": self.stopped,
            "over": self.over,
            "routine": self.sequence,
            "poses": self.poses,
            "wrists": self.wrists,
            "wrist_travel_ms": self.progress.wrist_travel_ms.unwrap_or(WristTiming::USUAL.travel_ms),
            "phase": self.progress.phase,
            "strokes": self.progress.strokes,
            "throw_on": self.setup.tuning.strokes,
            "beat_ms": self.progress.beat_ms,
            "hand_in_view": self.has_visitor,
            "match": self.score,
            "totals": self.totals,
            "rounds": self.totals.total(),
            "missed": self.missed,
            "advice": self.advice,
            "hash": self.seal.map(|seal| seal.hash()),
            "last": self.last.as_ref().map(finished),
            "showing": self.showing,
        })
    }

    /// What is to replace the slow motion that went with `old`, if anything. Null takes it down.
    pub fn film_since(&self, old: &Self, stills: &mut RecentStills) -> Option<Value> {
        if self.showing == Showing::Nothing {
            return Some(Value::Null);
        }
        let number = self.totals.total();
        let played = self.last.filter(|_| number != old.totals.total())?;
        Some(slow_motion(stills, number, &played.round).into())
    }
}

fn finished(Played { round, report, seal, missed, .. }: &Played) -> Value {
    json!({
        "human": round.human,
        "robot": round.robot,
        "result": round.result,
        "void_reason": report.void_reason,
        "missed": missed,
        "lead_ms": round.lead_ms,
        "timing": report.timing,
        "seal": seal.map(|seal| json!({"text": seal.text(), "hash": seal.hash()})),
    })
}

/// The throw of round `number`, if the frame of its command is among the stills.
fn slow_motion(stills: &mut RecentStills, number: u64, round: &Round) -> Option<Value> {
    let (knew_ms, lead_ms) = round.commit_ms.zip(round.lead_ms)?;
    let landed_ms = knew_ms + lead_ms;
    let frames = stills.slow_motion(knew_ms, landed_ms);
    // Event times may be rounded to a tenth of a millisecond.
    let knew = frames.iter().rposition(|frame| frame["t_ms"].as_f64() <= Some(knew_ms + 0.1))?;
    Some(
        json!({"round": number, "knew": knew, "settled_ms": landed_ms, "lead_ms": lead_ms, "frames": frames}),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stills::Still;
    use roshambot_core::picture::GreyImage;
    use roshambot_core::rules::Seen;
    use roshambot_core::time::Timestamp;

    #[test]
    fn the_slow_motion_marks_the_frame_of_the_command() {
        let mut stills = RecentStills::default();
        for index in 0..200 {
            let time = Timestamp::from_micros(index * 20_000);
            stills.push(Still { time, picture: GreyImage::new(16, 12), seen: Seen::Rock, hand: None });
        }
        let round = Round::new(3980.0, Seen::Rock, Seen::Paper).timed(Some(3500.0), Some(120.0));
        let cut = slow_motion(&mut stills, 1, &round).unwrap();
        let times: Vec<_> = cut["frames"].as_array().unwrap().iter().map(|frame| &frame["t_ms"]).collect();
        assert_eq!(times[cut["knew"].as_u64().unwrap() as usize], 3500.0);
        assert_eq!((times[0], times[times.len() - 1]), (&json!(3300.0), &json!(3720.0)));
        assert_eq!(slow_motion(&mut stills, 2, &round.timed(Some(100.0), round.lead_ms)), None);
    }
}
