//! An hour on the local clock.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

/// Ordered by time. The hour that repeats when the clocks go back is two, told apart by their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hour {
    start: Timestamp,
    offset: Offset,
}

impl Hour {
    pub const SECONDS: i64 = 3600;

    pub fn of(time: Timestamp, zone: &TimeZone) -> Self {
        let offset = zone.to_offset(time);
        let past_s = (time.as_second() + i64::from(offset.seconds())).rem_euclid(Self::SECONDS);
        Self { start: Timestamp::from_second(time.as_second() - past_s).unwrap_or(time), offset }
    }

    /// Its start, by the local clock.
    pub fn local(self) -> DateTime {
        self.offset.to_datetime(self.start)
    }

    /// As in `2026-10-25 02:00 +01:00`.
    pub fn name(self) -> String {
        self.start.to_zoned_datetime(self.offset.to_time_zone()).strftime("%Y-%m-%d %H:%M %:z").to_string()
    }
}

/// Its start in RFC 3339, as in `2026-10-25T02:00:00+01:00`.
impl fmt::Display for Hour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.start.display_with_offset(self.offset).fmt(out)
    }
}
