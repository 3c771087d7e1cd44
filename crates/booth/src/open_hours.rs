//! `--open-hours`, as people write them.

use std::fmt;
use std::str::FromStr;

const HALF_DAY: u16 = 12 * 60;
const DAY: u16 = 24 * 60;
/// Of two readings that are equally long, the one whose middle is nearer to this is meant.
const MIDDAY: u16 = 13 * 60;

/// A daily span of local time, in minutes since midnight. It may run past midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenHours {
    from: u16,
    to: u16,
}

impl OpenHours {
    pub fn contain(self, time: jiff::civil::Time) -> bool {
        let minute = time.hour() as u16 * 60 + time.minute() as u16;
        (DAY + minute - self.from) % DAY < self.length()
    }

    /// Equal ends make a whole day.
    fn length(self) -> u16 {
        (2 * DAY + self.to - self.from - 1) % DAY + 1
    }
}

impl fmt::Display for OpenHours {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = [self.from, self.to].map(|time| format!("{:02}:{:02}", time / 60, time % 60));
        write!(formatter, "from {from} to {to}")
    }
}

/// Where a time could be morning or afternoon, the shortest span is taken: the longer ones take in the night.
impl FromStr for OpenHours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ends = text.split_once(['-', '–']).and_then(|(from, to)| Time::parse(from).zip(Time::parse(to)));
        let (from, to) = ends.ok_or("write two times of day, as in 09:00-18:00 or 9am-6pm")?;
        let written = Self { from: from.minutes, to: to.minutes };
        if from.clock == Clock::TwentyFour || to.clock == Clock::TwentyFour {
            let may_mean_afternoon =
                to.clock == Clock::Unknown && to.minutes < from.minutes && from.minutes < 18 * 60;
            return (!may_mean_afternoon).then_some(written).ok_or(
                "this would run through the night; write 09:00-17:00 or 9am-5pm for the day, 09:00-05:00 if you mean it",
            );
        }
        let readings = from.readings().into_iter().flat_map(|from| to.readings().map(|to| Self { from, to }));
        let oddness = |hours: &Self| (hours.length(), (hours.from + hours.length() / 2).abs_diff(MIDDAY));
        Ok(readings.min_by_key(oddness).unwrap_or(written))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    /// It has am or pm.
    Twelve,
    /// It starts with a zero, or is past twelve.
    TwentyFour,
    Unknown,
}

#[derive(Clone, Copy)]
struct Time {
    /// Since midnight.
    minutes: u16,
    clock: Clock,
}

impl Time {
    /// Such as `9`, `9:30`, `18.00` or `6pm`.
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let (text, half_day) = match (text.strip_suffix("am"), text.strip_suffix("pm")) {
            (Some(text), _) => (text, Some(0)),
            (_, Some(text)) => (text, Some(12)),
            _ => (text.as_str(), None),
        };
        let (hour, minute) = text.split_once([':', '.']).unwrap_or((text, "0"));
        let hour = hour.trim().parse::<u8>().ok()?;
        let minute = minute.trim().parse::<u8>().ok()?;
        let (hour, clock) = match half_day {
            Some(offset) => ((1..=12).contains(&hour).then_some(hour % 12 + offset)?, Clock::Twelve),
            None if text.starts_with('0') || hour > 12 => (hour, Clock::TwentyFour),
            None => (hour, Clock::Unknown),
        };
        let minutes = u16::from(hour) * 60 + u16::from(minute);
        (minute < 60 && minutes <= DAY).then_some(Self { minutes, clock })
    }

    fn readings(self) -> [u16; 2] {
        let other = if self.clock == Clock::Unknown { (self.minutes + HALF_DAY) % DAY } else { self.minutes };
        [self.minutes, other]
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::time;

    use super::*;

    #[test]
    fn hours_are_read_as_they_are_meant() {
        for (texts, meant) in [
            (&["09:00-18:00", "9-18", "9am - 6 PM", "9.00–18.00"][..], "from 09:00 to 18:00"),
            (&["9-5", "9am-5", "9:00-5:00", "9-5pm"], "from 09:00 to 17:00"),
            (&["1-5", "1-5pm", "1:00-5:00"], "from 13:00 to 17:00"),
            (&["8pm-2", "8-2am", "20-2", "20:00-02:00"], "from 20:00 to 02:00"),
            (&["10-12", "10:00-12:00"], "from 10:00 to 12:00"),
            (&["9-9"], "from 09:00 to 21:00"),
            (&["09:00-05:00", "9am-5am"], "from 09:00 to 05:00"),
        ] {
            for text in texts {
                assert_eq!(text.parse::<OpenHours>().unwrap().to_string(), meant, "{text}");
            }
        }
        for text in ["9", "09:00-5:00", "14-6", "9-25", "9:60-10", "13pm-2pm", "-"] {
            assert!(text.parse::<OpenHours>().is_err(), "{text}");
        }
    }

    #[test]
    fn hours_can_run_past_midnight_or_round_the_clock() {
        let open = |text: &str| {
            [19, 20, 23, 1, 2, 12].map(|hour| text.parse::<OpenHours>().unwrap().contain(time(hour, 0, 0, 0)))
        };
        assert_eq!(open("20:00-02:00"), [false, true, true, true, false, false]);
        assert_eq!([open("0-24"), open("0-0")], [[true; 6]; 2]);
    }
}
