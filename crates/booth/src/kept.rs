//! What of the booth's state outlasts a restart.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::setup::Choices;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kept {
    pub choices: Choices,
    /// The end of the day on which the operator chose to lose or tie.
    pub staged_until_unix_s: Option<i64>,
}

/// The next local midnight, in Unix seconds.
pub fn end_of_day(time: Timestamp, zone: &TimeZone) -> i64 {
    let midnight =
        zone.to_datetime(time).date().tomorrow().and_then(|day| day.to_zoned_datetime(zone.clone()));
    midnight.map_or(time, |midnight| midnight.timestamp()).as_second()
}
