//! Firmware for a hand of five servos and a wrist, on an Arduino Uno or Nano (ATmega328P at 16 MHz).
//!
//! The decisions are made by `Device`, which the host's tests run too. This crate gives it a clock, a
//! serial port and pins.

#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]

mod chip;
mod clock;
mod serial;
mod servos;

use roshambot_firmware_protocol::{BoardMicros, Device};

use crate::clock::Clock;
use crate::serial::Serial;
use crate::servos::Servos;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let cause = chip::start();
    let mut clock = Clock::start();
    let mut serial = Serial::open();
    let mut servos = Servos::start();
    let mut device = Device::new();
    // SAFETY: `main` holds no `Atomic`.
    unsafe { chip::enable_interrupts() };
    serial.send(Device::announcement(cause));
    loop {
        chip::feed_watchdog();
        step(&mut device, clock.now(), &mut serial, &mut servos);
        // SAFETY: as above.
        unsafe { chip::sleep_if(|atomic| serial.is_idle(atomic)) };
    }
}

/// Kept out of `main`, whose stack frame is too large to spill registers into safely: see `build`.
#[inline(never)]
fn step(device: &mut Device, now: BoardMicros, serial: &mut Serial, servos: &mut Servos) {
    let reply = serial.read_until(|byte| device.receive(byte, now));
    if reply.is_none() {
        device.tick(now);
    }
    // The fingers come before the acknowledgement.
    let outputs = device.outputs();
    servos.set(&outputs);
    chip::set_led(outputs.led);
    if let Some(reply) = reply {
        serial.send(reply);
    }
}

/// Goes limp, and waits for the hardware watchdog to restart the board.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    chip::disable_interrupts();
    chip::PORTD.write(0);
    loop {
        core::hint::spin_loop();
    }
}
