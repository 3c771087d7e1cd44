// Stands in for Arduino's Servo library, which Debian does not ship. Like that library, it pulses the servos
// one after another from timer 1, starts a new one at mid-travel, and leaves the pin alone on detaching.

#include <Arduino.h>

class Servo {
 public:
  static const uint8_t SLOTS = 6;
  static Servo *slots[SLOTS];
  volatile bool isAttached = false;
  volatile int pin = 0, widthUs = 1500;

  Servo() {
    static uint8_t count;
    slots[count++] = this;
  }

  void attach(int to) {
    pinMode(pin = to, OUTPUT);
    isAttached = true;
    TCCR1A = 0;
    TCCR1B = _BV(CS11);
    TIMSK1 = _BV(OCIE1A);
  }

  void detach() { isAttached = false; }

  bool attached() { return isAttached; }

  void writeMicroseconds(int width) {
    noInterrupts();
    widthUs = width;
    interrupts();
  }
};

Servo *Servo::slots[Servo::SLOTS];

// Each servo has a sixth of the period, at two ticks a microsecond.
ISR(TIMER1_COMPA_vect) {
  static uint8_t slot;
  static int highUs;
  Servo *servo = Servo::slots[slot];
  if (servo->isAttached) digitalWrite(servo->pin, highUs ? LOW : HIGH);
  if (highUs) {
    OCR1A += 2 * (3333 - highUs);
    highUs = 0;
    slot = (slot + 1) % Servo::SLOTS;
  } else {
    highUs = servo->widthUs;
    OCR1A += 2 * highUs;
  }
}
