//! The ATmega328P: registers, interrupts and the hardware watchdog. Names are those of its data sheet.

use core::arch::asm;
use core::cell::UnsafeCell;
use core::marker::PhantomData;

use roshambot_firmware_protocol::ResetCause;

pub const CLOCK_HZ: u32 = 16_000_000;

/// A register, by its address in data space.
#[derive(Clone, Copy)]
pub struct Register(usize);

const DDRB: Register = Register(0x24);
const PORTB: Register = Register(0x25);
pub const DDRD: Register = Register(0x2A);
pub const PORTD: Register = Register(0x2B);
pub const TCCR0B: Register = Register(0x45);
const SMCR: Register = Register(0x53);
const MCUSR: Register = Register(0x54);
const WDTCSR: Register = Register(0x60);
pub const TIMSK0: Register = Register(0x6E);
pub const TIMSK1: Register = Register(0x6F);
pub const TCCR1B: Register = Register(0x81);
pub const TCNT1: WideRegister = WideRegister(0x84);
pub const OCR1A: WideRegister = WideRegister(0x88);
pub const UCSR0A: Register = Register(0xC0);
pub const UCSR0B: Register = Register(0xC1);
pub const UCSR0C: Register = Register(0xC2);
pub const UBRR0: WideRegister = WideRegister(0xC4);
pub const UDR0: Register = Register(0xC6);

/// Arduino pin 13, on port B.
const LED: u8 = 1 << 5;

impl Register {
    pub fn read(self) -> u8 {
        // SAFETY: every `Register` is made in this file, from the data sheet.
        unsafe { (self.0 as *const u8).read_volatile() }
    }

    pub fn write(self, value: u8) {
        // SAFETY: as in `read`.
        unsafe { (self.0 as *mut u8).write_volatile(value) }
    }
}

/// A 16-bit register. Its halves pass through a latch that handlers use too, in a fixed order.
#[derive(Clone, Copy)]
pub struct WideRegister(usize);

impl WideRegister {
    pub fn read(self, _: Atomic) -> u16 {
        let value;
        // SAFETY: as in `Register::read`. It is assembly because the compiler spends several cycles on joining
        // the halves, which would show between edges that nearly coincide.
        unsafe {
            asm!(
                "ld {value:l}, Z",
                "ldd {value:h}, Z+1",
                value = out(reg_pair) value,
                in("Z") self.0,
                options(nostack, preserves_flags),
            );
        }
        value
    }

    pub fn write(self, value: u16, _: Atomic) {
        let [low, high] = value.to_le_bytes();
        Register(self.0 + 1).write(high);
        Register(self.0).write(low);
    }
}

/// Proof that interrupts are off.
#[derive(Clone, Copy)]
pub struct Atomic<'a>(PhantomData<&'a ()>);

/// Runs `work` with interrupts off, and leaves them as they were. Handlers use it too.
#[inline(always)]
pub fn atomically<T>(work: impl FnOnce(Atomic) -> T) -> T {
    let status: u8;
    // SAFETY: saves the status register and masks interrupts.
    unsafe { asm!("in {}, 0x3F", "cli", out(reg) status) };
    let result = work(Atomic(PhantomData));
    // SAFETY: restores what was saved.
    unsafe { asm!("out 0x3F, {}", in(reg) status) };
    result
}

/// State that the main loop shares with a handler.
pub struct Shared<T>(UnsafeCell<T>);

// SAFETY: there is one core, and the contents are reached only while interrupts are off.
unsafe impl<T: Send> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The contents are made of `Cell`s, so a shared reference is enough to change them.
    pub fn get<'a>(&'a self, _: Atomic<'a>) -> &'a T {
        // SAFETY: no mutable reference is ever made.
        unsafe { &*self.0.get() }
    }
}

/// Arms the hardware watchdog, prepares the LED, and says why the chip started.
pub fn start() -> ResetCause {
    const CHANGE: u8 = 0b1_1000;
    const RESET_AFTER_250_MS: u8 = 0b0_1100;
    const IDLE_SLEEP: u8 = 1;

    let flags = MCUSR.read();
    MCUSR.write(0);
    // SAFETY: interrupts are still off. It is assembly because the writes must be within four cycles.
    unsafe {
        asm!(
            "wdr",
            "sts {control}, {change}",
            "sts {control}, {mode}",
            control = const WDTCSR.0,
            change = in(reg) CHANGE,
            mode = in(reg) RESET_AFTER_250_MS,
        );
    }
    SMCR.write(IDLE_SLEEP);
    DDRB.write(LED);

    // Power-on comes first, since a rising supply sets the brown-out flag too.
    match flags {
        _ if flags & 0b0001 != 0 => ResetCause::PowerOn,
        _ if flags & 0b0100 != 0 => ResetCause::BrownOut,
        _ if flags & 0b0010 != 0 => ResetCause::External,
        _ if flags & 0b1000 != 0 => ResetCause::Watchdog,
        _ => ResetCause::Unknown,
    }
}

pub fn set_led(lit: bool) {
    PORTB.write(if lit { LED } else { 0 });
}

pub fn feed_watchdog() {
    // SAFETY: touches nothing but the watchdog's counter.
    unsafe { asm!("wdr") }
}

pub fn disable_interrupts() {
    // SAFETY: masking interrupts is always sound.
    unsafe { asm!("cli") }
}

/// # Safety
/// No `Atomic` may be alive, so never inside `atomically` or a handler.
pub unsafe fn enable_interrupts() {
    // SAFETY: the caller vouches that nothing relies on interrupts being off.
    unsafe { asm!("sei") }
}

/// Sleeps until the next interrupt if `idle` holds, with no gap in which one could be missed.
///
/// # Safety
/// As for `enable_interrupts`.
pub unsafe fn sleep_if(idle: impl FnOnce(Atomic) -> bool) {
    disable_interrupts();
    if idle(Atomic(PhantomData)) {
        // SAFETY: the `Atomic` is gone. The chip runs the instruction after `sei` before any handler.
        unsafe { asm!("sei", "sleep") }
    }
    // SAFETY: the `Atomic` is gone, and the caller holds none.
    unsafe { enable_interrupts() }
}
