//! What the names of a folder's frames say about their order and their times.

use jiff::civil::DateTime;

use super::frames::DEFAULT_FPS;

/// Stamps that are mostly further apart than this time no throw, and are taken as mere names.
const SLOWEST_STEP_S: f64 = 1.0;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Timeline {
    /// In playing order: each name's place in the list, and its milliseconds since the first.
    pub frames: Vec<(usize, f64)>,
    /// Whether the times are stamps, and not counted at an assumed rate.
    pub is_stamped: bool,
    pub doubt: Option<String>,
}

/// `names` are without their endings.
pub(super) fn timeline(names: &[String]) -> Timeline {
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by(|&a, &b| alphanumeric_sort::compare_str(&names[a], &names[b]));
    let sorted: Vec<_> = order.iter().map(|&place| names[place].as_str()).collect();
    let mut timeline = by_stamps(&order, &sorted).unwrap_or_else(|| by_numbers(&order, &sorted));
    let form = |name: &&str| name.replace(|letter: char| !letter.is_alphabetic(), "");
    if let Some(other) = sorted.iter().find(|name| form(name) != form(&sorted[0])) {
        timeline.doubt = Some(format!(
            "names such as `{}` and `{other}` are not of one series, so their order is a guess; keep one numbered \
             series in a folder",
            sorted[0]
        ));
    }
    timeline
}

fn by_stamps(order: &[usize], sorted: &[&str]) -> Option<Timeline> {
    let stamps: Vec<_> = sorted.iter().map(|name| stamp(name)).collect::<Option<_>>()?;
    // In `take1.9` and `take1.10`, what looks like a fraction counts the frames.
    let last_digits: Vec<_> = stamps.iter().map(|stamp| stamp.last_digits).collect();
    let mut frames: Vec<_> =
        order.iter().zip(&stamps).map(|(&place, stamp)| (place, stamp.seconds)).collect();
    frames.sort_by(|a, b| a.1.total_cmp(&b.1));
    let seconds: Vec<_> = frames.iter().map(|frame| frame.1).collect();
    let step = usual_step(&seconds)?;
    (step > 0.0 && step < SLOWEST_STEP_S && usual_step(&last_digits) != Some(1.0)).then(|| {
        let frames = frames.iter().map(|&(place, at)| (place, (at - seconds[0]) * 1000.0)).collect();
        Timeline { frames, is_stamped: true, doubt: None }
    })
}

fn by_numbers(order: &[usize], sorted: &[&str]) -> Timeline {
    let rows: Vec<Vec<f64>> = sorted.iter().map(|name| digit_runs(name).map(value).collect()).collect();
    let column = |index: usize| rows.iter().map(|row| row.get(index).copied()).collect::<Option<Vec<_>>>();
    let is_rising = |numbers: &Vec<f64>| numbers.is_sorted_by(|a, b| a < b);
    let counter = (0..).map_while(column).find(is_rising).unwrap_or_default();
    let step = usual_step(&counter).unwrap_or(1.0);
    let gap = counter.windows(2).position(|pair| pair[1] - pair[0] > 1.5 * step);
    let twins = rows.windows(2).position(|pair| !pair[0].is_empty() && pair[0] == pair[1]);
    let named = |at: usize| format!("`{}` and `{}`", sorted[at], sorted[at + 1]);
    // Only numbers that mostly rise by one are known to count frames.
    let counts_frames = step == 1.0 && !counter.is_empty();
    let doubt = match (gap, twins) {
        (_, Some(at)) => Some(format!("{} have the same number, and both are played; remove one", named(at))),
        (Some(at), _) if counts_frames => Some(format!(
            "frames are missing, first between {}; the others keep their times, so renumber them if none is missing",
            named(at)
        )),
        (Some(at), _) => Some(format!(
            "the numbers jump, first between {}, but the frames are played evenly; if those are times, write them \
             as seconds with a point",
            named(at)
        )),
        (None, None) => None,
    };
    let number = |index: usize| if counts_frames { counter[index] - counter[0] } else { index as f64 };
    let frames =
        order.iter().enumerate().map(|(index, &place)| (place, number(index) * 1000.0 / DEFAULT_FPS));
    Timeline { frames: frames.collect(), is_stamped: false, doubt }
}

/// The median rise from one value to the next.
fn usual_step(values: &[f64]) -> Option<f64> {
    let mut steps: Vec<_> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 2).copied()
}

struct Stamp {
    /// From any origin.
    seconds: f64,
    /// The value of the digits that it ends in.
    last_digits: f64,
}

/// A date with a time of day, seconds with a point, or Unix time in a unit below the second.
fn stamp(name: &str) -> Option<Stamp> {
    let dated = digit_runs(name).find_map(|run| dated(&name[run.as_ptr().addr() - name.as_ptr().addr()..]));
    let decimal = || {
        let (before, after) = name.rsplit_once('.')?;
        let whole = digit_runs(before).last().filter(|run| before.ends_with(run))?;
        let fraction = digit_runs(after).next().filter(|run| after.starts_with(run))?;
        Some(Stamp { seconds: value(&format!("{whole}.{fraction}")), last_digits: value(fraction) })
    };
    let unix = || {
        let run = digit_runs(name).find(|run| [13, 16, 19].contains(&run.len()) && !run.starts_with('0'))?;
        Some(Stamp {
            seconds: value(&format!("{}.{}", &run[..10], &run[10..])),
            last_digits: value(&run[10..]),
        })
    };
    dated.or_else(decimal).or_else(unix)
}

/// `text` starts with year, month, day, hour, minute and second, with any marks between. A part of a second follows.
fn dated(text: &str) -> Option<Stamp> {
    let digits: Vec<_> = text.match_indices(|letter: char| letter.is_ascii_digit()).take(14).collect();
    let rest = &text[digits.get(13)?.0 + 1..];
    let time =
        DateTime::strptime("%Y%m%d%H%M%S", String::from_iter(digits.iter().map(|digit| digit.1))).ok()?;
    let whole = time
        .to_zoned_datetime(jiff::tz::TimeZone::UTC)
        .ok()
        .filter(|_| (1990..2100).contains(&time.year()))?;
    let part = digit_runs(rest).next().unwrap_or("0");
    // Milliseconds are often written without their leading zeros.
    let fraction = if rest.starts_with('.') { format!("0.{part}") } else { format!("0.{part:0>3}") };
    Some(Stamp { seconds: whole.timestamp().as_second() as f64 + value(&fraction), last_digits: value(part) })
}

fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty())
}

fn value(digits: &str) -> f64 {
    digits.parse().unwrap_or_default()
}

/// Takes each line of `data` as a name. Every name is played once, and time never goes back.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    // A file's name has 255 bytes at most.
    let names: Vec<_> =
        String::from_utf8_lossy(data).lines().filter(|name| name.len() < 256).map(String::from).collect();
    let Timeline { frames, .. } = timeline(&names);
    assert_eq!(
        frames.iter().map(|frame| frame.0).collect::<std::collections::BTreeSet<_>>().len(),
        names.len()
    );
    assert!(frames.is_sorted_by(|a, b| a.1 <= b.1));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names are given last first, and must come out the other way round.
    #[track_caller]
    fn times(names: impl Iterator<Item = String>) -> (Vec<f64>, Option<String>) {
        let mut names = Vec::from_iter(names);
        names.reverse();
        let Timeline { frames, doubt, .. } = timeline(&names);
        assert!(frames.iter().map(|frame| frame.0).eq((0..names.len()).rev()), "{names:?} {frames:?}");
        (frames.iter().map(|frame| frame.1.round()).collect(), doubt)
    }

    #[test]
    fn stamped_frames_play_at_their_times() {
        let forms: [fn(u64) -> String; 8] = [
            |ms| format!("{:?}", 1_700_000_000.0 + ms as f64 / 1000.0),
            |ms| format!("frame_{}_{:?}", ms / 25, 1_700_000_000.0 + ms as f64 / 1000.0),
            |ms| format!("t{:?}", ms as f64 / 1000.0),
            |ms| format!("{}", 1_700_000_000_000 + ms),
            |ms| format!("cam0-{}000000", 1_700_000_000_000 + ms),
            |ms| format!("img_20260301_1400{:02}_{}", ms / 1000, ms % 1000),
            |ms| format!("cam1 2026-03-01 14.00.{:02}.{:03}000", ms / 1000, ms % 1000),
            |ms| format!("2026030114{:04}{:03}", ms / 1000, ms % 1000),
        ];
        let stamps = || (0..90).filter(|frame| frame % 7 != 5).map(|frame| 25 * frame);
        for form in forms {
            assert_eq!(
                times(stamps().map(form)),
                (stamps().map(|ms| ms as f64).collect(), None),
                "{}",
                form(25)
            );
        }
    }

    #[test]
    fn numbered_frames_play_evenly() {
        let forms: [fn(u32) -> String; 7] = [
            |frame| format!("{frame}"),
            |frame| format!("take1.{frame}"),
            |frame| format!("take2.{frame:03}"),
            |frame| format!("photo ({frame})"),
            |frame| format!("{}", 10 * frame),
            |frame| format!("img_20260301_140005_{frame:02}"),
            |frame| format!("img_20260301_1400{:02}_{}", frame / 30, frame % 30),
        ];
        let even = Vec::from_iter((0..70).map(|frame| (f64::from(frame) * 1000.0 / 30.0).round()));
        for form in forms {
            assert_eq!(times((1..=70).map(form)), (even.clone(), None), "{}", form(1));
        }
    }

    #[test]
    fn what_the_names_leave_in_doubt_is_said() {
        for (names, last_ms, doubt) in [
            ("1 2 3 4 7", 200.0, "missing, first between `4` and `7`"),
            ("0 33 67 100 300", 133.0, "jump, first between `100` and `300`"),
            ("left1 left2 right1 right2", 100.0, "`left1` and `right1` are not of one series"),
            ("a1 a2 a_2 a_3", 100.0, "the same number"),
        ] {
            let (times, said) = times(names.split(' ').map(String::from));
            assert!(
                times.last() == Some(&last_ms) && said.as_ref().unwrap().contains(doubt),
                "{times:?} {said:?}"
            );
        }
    }

    #[test]
    fn any_names_give_a_timeline() {
        let names = b"1700000000.25\n1700000000.3\nimg_20260301_140005_33\nimg_20260301_140005_66\n7\n8";
        crate::footage::tests::mangled(names, 3000).for_each(|bytes| fuzz(&bytes));
    }
}
