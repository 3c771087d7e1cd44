// Five fingers and a wrist that play for `roshambot --hand custom:PORT`, with the roshambot.toml beside this file.
// A command is one letter: Rock, Paper, Scissors, Wait half open, wrist Up or Down, or X to relax.
// Anything else is ignored.
// Give the servos a 5 V supply of their own, and join its ground to the board's.

#include <Arduino.h>

#if defined(CONFIG_IDF_TARGET_ESP32)
#include <ESP32Servo.h>
const int PINS[] = {13, 14, 25, 26, 27, 33};
#elif defined(ESP32)
// The S2, S3 and C3 lack some of those pins, or keep them for their flash.
#include <ESP32Servo.h>
const int PINS[] = {4, 5, 6, 7, 10, 1};
#else
#include <Servo.h>
const int PINS[] = {2, 3, 4, 5, 6, 7};
#endif

const int FINGERS = 5;
// The wrist has the last pin.
const int WRIST = FINGERS;
const int SERVOS = FINGERS + 1;
// Pulse widths in microseconds, thumb first. Stop short of where a servo buzzes.
const int OPEN_US[] = {1000, 1000, 1000, 1000, 1000};
const int CLOSED_US[] = {2000, 2000, 2000, 2000, 2000};
const int UP_US = 1700;
const int DOWN_US = 1300;
// Longer than roshambot holds a pose, so it only runs out when the computer has gone.
const unsigned long IDLE_MS = 12000;
const unsigned long OPENING_MS = 500;

Servo servos[SERVOS];
unsigned long lastMoveMs = 0;

void drive(int servo, int widthUs) {
  if (!servos[servo].attached()) servos[servo].attach(PINS[servo]);
  if (!servos[servo].attached()) {
    Serial.print("no servo can be driven on pin ");
    Serial.println(PINS[servo]);
  }
  servos[servo].writeMicroseconds(widthUs);
}

// Each finger's curl goes from 0 (open) to 100 (closed).
void show(int thumb, int index, int middle, int ring, int little) {
  const int curls[] = {thumb, index, middle, ring, little};
  for (int finger = 0; finger < FINGERS; finger++) {
    drive(finger, map(curls[finger], 0, 100, OPEN_US[finger], CLOSED_US[finger]));
  }
}

// A pulse that is cut short would send its servo somewhere else, so the one under way is left to end.
void relax() {
  for (bool isDriven = true; isDriven;) {
    isDriven = false;
    for (int servo = 0; servo < SERVOS; servo++) {
      if (!servos[servo].attached()) continue;
      if (digitalRead(PINS[servo]) == HIGH) {
        isDriven = true;
        continue;
      }
      servos[servo].detach();
      // A pulse may have begun just now, and detaching leaves its pin high.
      pinMode(PINS[servo], OUTPUT);
      digitalWrite(PINS[servo], LOW);
    }
  }
}

void setup() {
  Serial.begin(115200);
}

void loop() {
  switch (Serial.read()) {
    case 'R': show(100, 100, 100, 100, 100); lastMoveMs = millis(); break;
    case 'P': show(0, 0, 0, 0, 0); lastMoveMs = millis(); break;
    case 'S': show(100, 0, 0, 100, 100); lastMoveMs = millis(); break;
    case 'W': show(50, 50, 50, 50, 50); lastMoveMs = millis(); break;
    case 'U': drive(WRIST, UP_US); lastMoveMs = millis(); break;
    case 'D': drive(WRIST, DOWN_US); lastMoveMs = millis(); break;
    case 'X': relax(); break;
  }
  // Some servos hold a fist without pulses, so the hand opens before it relaxes.
  unsigned long idleMs = millis() - lastMoveMs;
  if (idleMs > IDLE_MS + OPENING_MS) {
    relax();
  } else if (idleMs > IDLE_MS) {
    if (servos[0].attached()) show(0, 0, 0, 0, 0);
    if (servos[WRIST].attached()) drive(WRIST, DOWN_US);
  }
}
