//! Servo pulses on Arduino pins 2 to 6 for the fingers, and 7 for the wrist.
//!
//! All pulses rise together. Timer 1's handler wakes a little before each edge and waits out the rest,
//! so that other interrupts do not show as jitter. A new pose moves the ends of pulses that are still high,
//! and brings the next rise forward. The wrist does not, since a pose would then have to wait out `HURRIED_PERIOD`.

use core::cell::Cell;

use roshambot_firmware_protocol::{FINGERS, Outputs, PulseMicros};

use crate::chip::{self, Atomic, DDRD, OCR1A, PORTD, Shared, TCNT1, TIMSK1};
use crate::clock::TICKS_PER_MICRO;
use crate::serial;

const SERVOS: usize = FINGERS + 1;
const PINS: [u8; SERVOS] = [1 << 2, 1 << 3, 1 << 4, 1 << 5, 1 << 6, 1 << 7];
const ALL_PINS: u8 = 0b1111_1100;

// Times are in timer ticks since the last rise.
const PERIOD: u16 = 20_000 * TICKS_PER_MICRO;
/// The least time low before an early pulse: what a 333 Hz servo gets after its longest pulse.
const GAP: u16 = 500 * TICKS_PER_MICRO;
/// The least period after an early pulse, so that a flood of poses cannot overdrive a servo.
const HURRIED_PERIOD: u16 = 5000 * TICKS_PER_MICRO;
/// Covers the handler's entry, and another handler that runs first.
const WAKE_EARLY: u16 = 14 * TICKS_PER_MICRO;
/// An edge nearer than this is waited for, since the timer could pass the alarm before it is set.
const NEAR: u16 = WAKE_EARLY + 4 * TICKS_PER_MICRO;
/// Time enough to collect a serial byte.
const COLLECT: u16 = 5 * TICKS_PER_MICRO;

#[derive(Clone, Copy)]
struct Fall {
    at: u16,
    pins: u8,
}

impl Fall {
    /// Lowers those of its pins that are `high` and gives true, or, if that is far off, sets the alarm instead.
    #[inline(always)]
    fn make(self, high: &mut u8, rose: u16, atomic: Atomic) -> bool {
        if *high & self.pins != 0 {
            if !wait_or_set_alarm(rose, self.at, atomic) {
                return false;
            }
            *high &= !self.pins;
            PORTD.write(*high);
        }
        true
    }
}

struct Train {
    /// The pins that pulse.
    pins: Cell<u8>,
    /// Earliest first.
    falls: [Cell<Fall>; SERVOS],
    /// The timer's count at the last rise.
    rose: Cell<u16>,
    /// The earliest that the next rise may come.
    rested_at: Cell<u16>,
    /// Whether it should come then.
    hurry: Cell<bool>,
}

static TRAIN: Shared<Train> = Shared::new(Train {
    pins: Cell::new(0),
    falls: [const { Cell::new(Fall { at: 0, pins: 0 }) }; SERVOS],
    rose: Cell::new(0),
    rested_at: Cell::new(0),
    hurry: Cell::new(false),
});

impl Train {
    /// Makes the edges that are due or near, and sets the alarm for the next.
    #[inline(always)]
    fn run(&self, atomic: Atomic) {
        loop {
            let rose = self.rose.get();
            let mut high = PORTD.read();
            if high != 0 {
                // Edges may be a microsecond apart, and a loop over them would make the last ones late.
                let [first, second, third, fourth, fifth, sixth] = &self.falls;
                let have_ended = first.get().make(&mut high, rose, atomic)
                    && second.get().make(&mut high, rose, atomic)
                    && third.get().make(&mut high, rose, atomic)
                    && fourth.get().make(&mut high, rose, atomic)
                    && fifth.get().make(&mut high, rose, atomic)
                    && sixth.get().make(&mut high, rose, atomic);
                if !have_ended {
                    return;
                }
                self.rested_at.update(|at| at.max(TCNT1.read(atomic).wrapping_sub(rose) + GAP));
            }

            let due = if self.hurry.get() { self.rested_at.get() } else { PERIOD };
            let pins = self.pins.get();
            if !wait_or_set_alarm(rose, due, atomic) {
                return;
            }
            let rose = TCNT1.read(atomic);
            PORTD.write(pins);
            self.rose.set(rose);
            self.rested_at.set(if self.hurry.take() { HURRIED_PERIOD } else { 0 });
        }
    }
}

/// Waits until `due` ticks after `rose` and gives true, or, if that is far off, sets the alarm instead.
#[inline(always)]
fn wait_or_set_alarm(rose: u16, due: u16, atomic: Atomic) -> bool {
    let elapsed = || TCNT1.read(atomic).wrapping_sub(rose);
    let so_far = elapsed();
    if so_far < due {
        if due - so_far > NEAR {
            OCR1A.write(rose.wrapping_add(due - WAKE_EARLY), atomic);
            return false;
        }
        if due - so_far > COLLECT {
            serial::collect(atomic);
        }
        while elapsed() < due {}
    }
    true
}

#[unsafe(export_name = "__vector_11")]
extern "avr-interrupt" fn edge_is_near() {
    chip::atomically(|atomic| TRAIN.get(atomic).run(atomic));
}

pub struct Servos {
    fingers: [Option<PulseMicros>; FINGERS],
    wrist: Option<PulseMicros>,
    /// A relaxed servo keeps its width, so that a pulse under way ends in full: a runt would jerk it.
    widths: [u16; SERVOS],
}

impl Servos {
    #[inline(never)]
    pub fn start() -> Self {
        const ON_COMPARE_A: u8 = 1 << 1;

        PORTD.write(0);
        DDRD.write(ALL_PINS);
        TIMSK1.write(ON_COMPARE_A);
        chip::atomically(|atomic| TRAIN.get(atomic).run(atomic));
        Self { fingers: [None; FINGERS], wrist: None, widths: [0; SERVOS] }
    }

    #[inline(never)]
    pub fn set(&mut self, outputs: &Outputs) {
        let is_new_pose = outputs.pulses != self.fingers;
        if !is_new_pose && outputs.wrist == self.wrist {
            return;
        }
        self.fingers = outputs.pulses;
        self.wrist = outputs.wrist;
        let mut pins = 0;
        let mut drive = |servo: usize, pulse: Option<PulseMicros>| {
            if let Some(pulse) = pulse {
                self.widths[servo] = pulse.0 * TICKS_PER_MICRO;
                pins |= PINS[servo];
            }
        };
        for (finger, &pulse) in outputs.pulses.iter().enumerate() {
            drive(finger, pulse);
        }
        drive(FINGERS, outputs.wrist);
        let falls = falls(&self.widths);

        chip::atomically(|atomic| {
            let train = TRAIN.get(atomic);
            train.pins.set(pins);
            train.falls.iter().zip(falls).for_each(|(slot, fall)| slot.set(fall));
            if is_new_pose {
                train.hurry.set(outputs.early_pulses && pins != 0);
            }
            serial::collect(atomic);
            train.run(atomic);
        });
    }
}

/// Sorts the ends of the pulses.
#[inline(never)]
fn falls(widths: &[u16; SERVOS]) -> [Fall; SERVOS] {
    // Where widths are equal some places stay empty, and an empty fall does nothing.
    let mut falls = [Fall { at: 0, pins: 0 }; SERVOS];
    for (&at, pin) in widths.iter().zip(PINS) {
        let earlier = widths.iter().fold(0u8, |count, &other| count + u8::from(other < at));
        let fall = &mut falls[usize::from(earlier)];
        *fall = Fall { at, pins: fall.pins | pin };
    }
    falls
}
