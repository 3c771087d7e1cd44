//! The board's time, from timer 1 running free.

use roshambot_firmware_protocol::BoardMicros;

use crate::chip::{self, TCCR0B, TCCR1B, TCNT1, TIMSK0};

pub const TICKS_PER_MICRO: u16 = 2;

pub struct Clock {
    /// The timer's count at `now`.
    ticks: u16,
    now: BoardMicros,
}

impl Clock {
    pub fn start() -> Self {
        const DIVIDE_BY_8: u8 = 0b010;
        const DIVIDE_BY_64: u8 = 0b011;
        const ON_OVERFLOW: u8 = 1;

        TCCR1B.write(DIVIDE_BY_8);
        // Timer 0 only wakes the main loop, about every millisecond.
        TCCR0B.write(DIVIDE_BY_64);
        TIMSK0.write(ON_OVERFLOW);
        Self { ticks: 0, now: BoardMicros(0) }
    }

    /// Must be called at least every 32 ms, which is when the timer wraps.
    pub fn now(&mut self) -> BoardMicros {
        let micros = chip::atomically(|atomic| TCNT1.read(atomic)).wrapping_sub(self.ticks) / TICKS_PER_MICRO;
        self.ticks = self.ticks.wrapping_add(micros * TICKS_PER_MICRO);
        self.now = BoardMicros(self.now.0.wrapping_add(micros.into()));
        self.now
    }
}

#[unsafe(export_name = "__vector_16")]
extern "avr-interrupt" fn timer_0_overflowed() {}
