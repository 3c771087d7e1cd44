"""The built firmware, driven with raw bytes in simulated time."""

import random
import unittest
from itertools import pairwise

import reaction
import wire
from board import Board
from reaction import TOLERANCE_US

SPREAD = [600, 1050, 1500, 1950, 2400]
BROWN_OUT_FLAG = 4


class FirmwareTest(unittest.TestCase):
    def setUp(self) -> None:
        self.board = self.enterContext(Board())

    def assert_holds(self, widths: list[int], tolerance_us: float = TOLERANCE_US) -> None:
        start_us = self.board.now_us
        self.board.run(63)
        for finger, width in zip(self.board.pulses_after(start_us), widths, strict=True):
            self.assertGreaterEqual(len(finger), 3)
            for pulse in finger:
                self.assertAlmostEqual(pulse.width_us, width, delta=tolerance_us)

    def assert_limp(self) -> None:
        start_us = self.board.now_us
        self.board.run(60)
        self.assertEqual(self.board.pulses_after(start_us), [[]] * 5)
        self.assertEqual(self.board.wrist_after(start_us), [])

    def assert_last_reply(self, kind: int, payload: list[int]) -> None:
        reply = self.board.replies()[-1]
        self.assertEqual((reply.kind, list(reply.payload)), (kind, payload))

    def test_starts_limp_and_announces_itself(self) -> None:
        self.assert_limp()
        self.assert_last_reply(wire.BOOTED, [2, 1])

    def test_a_host_of_another_version_cannot_move_the_hand(self) -> None:
        self.board.run(5)
        self.board.send(wire.hello(version=3))
        self.assert_last_reply(wire.WELCOME, [2])
        self.board.send(wire.pose(SPREAD))
        self.assert_last_reply(wire.REFUSED, [0])
        self.assert_limp()

    def test_a_host_of_version_1_is_answered_in_it_and_moves_the_fingers_alone(self) -> None:
        self.board.run(5)
        self.board.send(wire.hello(version=1))
        self.assert_last_reply(wire.WELCOME, [1])
        self.board.send(wire.configure())
        self.board.send(wire.pose(SPREAD))
        self.assert_holds(SPREAD)
        self.assertEqual(self.board.wrist, [])

    def test_the_wrist_gets_its_width_within_its_limits_beside_the_fingers(self) -> None:
        self.board.open_session()
        self.board.send(wire.wrist_limits(700, 2200))
        self.board.send(wire.pose(SPREAD))
        for asked, given in ((1300, 1300), (1500, 1500), (1502, 1502), (0, 700), (2400, 2200)):
            sent_us = self.board.send(wire.wrist(asked))
            self.assert_holds(SPREAD)
            self.assertGreaterEqual(len(self.board.wrist_after(sent_us)), 3)
            for pulse in self.board.wrist_after(sent_us + 1000):
                self.assertAlmostEqual(pulse.width_us, given, delta=TOLERANCE_US)

    def test_the_wrist_relaxes_on_request_on_silence_and_on_a_reset(self) -> None:
        for relax in (
            lambda: self.board.send(wire.frame(wire.RELAX)),
            lambda: self.board.run(160),
            lambda: self.board.tell(f"reset {BROWN_OUT_FLAG}"),
        ):
            self.board.open_session(wire.configure(watchdog_ms=200))
            sent_us = self.board.send(wire.wrist(1700), then_ms=45)
            self.assertTrue(self.board.wrist_after(sent_us))
            relax()
            self.assert_limp()

    def test_the_wrist_never_cuts_the_period_short(self) -> None:
        self.board.open_session()
        sent_us = self.board.send(wire.pose(SPREAD))
        for width in range(1000, 2000, 100):
            self.board.send(wire.wrist(width), then_ms=13)
        pulses = self.board.pulses_after(sent_us)[0]
        periods = [second.rise_us - first.rise_us for first, second in pairwise(pulses)]
        self.assertAlmostEqual(min(periods), 20_000, delta=50)

    def test_the_wrist_does_not_cancel_the_early_pulse_of_a_pose(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose(SPREAD))
        sent_us = self.board.send(wire.pose(SPREAD[::-1]) + wire.wrist(1700), then_ms=6)
        self.assertAlmostEqual(self.board.pulses_after(sent_us)[0][0].width_us, 2400, delta=TOLERANCE_US)

    def test_each_pin_gets_its_width_every_20_ms(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose(SPREAD))
        self.assert_holds(SPREAD, tolerance_us=2)
        for first, second in pairwise(self.board.pulses[0]):
            self.assertAlmostEqual(second.rise_us - first.rise_us, 20_000, delta=TOLERANCE_US)

    def test_widths_that_nearly_coincide_stay_true(self) -> None:
        self.board.open_session()
        for step in (0, 1, 2, 3, 5, 10, 17, 19, 25):
            widths = [1500 + step * place for place in (3, 0, 4, 1, 2)]
            self.board.send(wire.pose(widths))
            self.assert_holds(widths)

    def test_acknowledges_with_the_sequence_and_its_own_time(self) -> None:
        self.board.open_session()
        offsets = []
        for sequence in (5, 127):
            sent_us = self.board.send(wire.pose(SPREAD, sequence), then_ms=100)
            reply = self.board.replies()[-1]
            self.assertEqual((reply.kind, reply.sequence), (wire.ACK, sequence))
            offsets.append(sent_us - wire.number(reply.payload[:5]))
        self.assertAlmostEqual(offsets[0], offsets[1], delta=100)

    def test_clamps_travel(self) -> None:
        self.board.open_session(wire.configure(limits=(900, 2100)))
        self.board.send(wire.pose([0, 899, 1500, 2101, 16_383]))
        self.assertEqual(self.board.replies()[-1].payload[5], 0b11)
        self.assert_holds([900, 900, 1500, 2100, 2100])

    def test_relaxes_when_the_host_goes_silent(self) -> None:
        self.board.open_session(wire.configure(watchdog_ms=200))
        self.board.send(wire.pose(SPREAD))
        for _ in range(4):
            last_us = self.board.send(wire.frame(wire.HEARTBEAT), then_ms=150)
        self.board.run(55)
        self.assert_limp()
        self.assertAlmostEqual(self.board.pulses[0][-1].rise_us - last_us, 191_000, delta=11_000)

    def test_relaxes_on_idle_in_spite_of_heartbeats(self) -> None:
        self.board.open_session(wire.configure(idle_ms=300))
        posed_us = self.board.send(wire.pose(SPREAD))
        for _ in range(4):
            self.board.send(wire.frame(wire.HEARTBEAT), then_ms=100)
        self.assertAlmostEqual(self.board.pulses[0][-1].rise_us - posed_us, 291_000, delta=11_000)

    def test_relaxing_in_mid_pulse_leaves_no_runt(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose([2000] * 5), then_ms=0.7)
        self.board.send(wire.frame(wire.RELAX))
        self.assert_limp()
        for (pulse,) in self.board.pulses:
            self.assertAlmostEqual(pulse.width_us, 2000, delta=TOLERANCE_US)

    def test_staggers_starts(self) -> None:
        self.board.open_session(wire.configure(stagger_ms=10))
        self.board.send(wire.pose(SPREAD), then_ms=50)
        for first, second in pairwise(self.board.pulses):
            self.assertAlmostEqual(second[0].rise_us - first[0].rise_us, 10_600, delta=900)

    def test_keeps_the_period_for_servos_that_need_it(self) -> None:
        self.board.open_session(wire.configure(early_pulses=False))
        for width in range(1000, 2000, 100):
            self.board.send(wire.pose([width] * 5), then_ms=13)
        periods = [second.rise_us - first.rise_us for first, second in pairwise(self.board.pulses[0])]
        self.assertAlmostEqual(min(periods), 20_000, delta=50)

    def test_a_flood_of_poses_cannot_overdrive_a_servo(self) -> None:
        self.board.open_session()
        rng = random.Random(2)
        for _ in range(300):
            self.board.send(wire.pose([rng.randint(1000, 2000) for _ in range(5)]), then_ms=rng.random())
        for finger in self.board.pulses:
            for first, second in pairwise(finger):
                self.assertGreater(second.rise_us - first.rise_us, 4990)
                self.assertAlmostEqual(first.width_us, 1500, delta=500 + 50)

    def test_noise_neither_shakes_the_pulses_nor_costs_the_next_pose(self) -> None:
        self.board.open_session()
        start_us = self.board.send(wire.pose(SPREAD))
        self.board.send(random.Random(3).randbytes(4000) + wire.pose(SPREAD)[:7], then_ms=0)
        for finger, width in zip(self.board.pulses_after(start_us), SPREAD, strict=True):
            self.assertLess(max(abs(pulse.width_us - width) for pulse in finger), 2)
        self.board.send(wire.pose(SPREAD[::-1]))
        self.assert_holds(SPREAD[::-1])

    def test_after_a_reset_it_says_so_and_waits_for_a_handshake(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose(SPREAD))
        self.board.tell(f"reset {BROWN_OUT_FLAG}")
        self.assert_limp()
        self.assert_last_reply(wire.BOOTED, [2, 3])
        self.board.send(wire.pose(SPREAD))
        self.assert_last_reply(wire.REFUSED, [0])
        self.board.open_session()
        self.board.send(wire.pose(SPREAD))
        self.assert_holds(SPREAD)

    def test_hung_firmware_restarts_limp(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose(SPREAD))
        self.board.tell("hang")
        self.board.run(300)
        self.assert_last_reply(wire.BOOTED, [2, 4])
        self.assert_limp()

    def test_switches_the_led_at_once(self) -> None:
        self.board.open_session()
        for level in (1, 0):
            sent_us = self.board.send(wire.frame(wire.LED, bytes([level])))
            self.assertEqual(self.board.led[-1][1], level)
            self.assertLess(self.board.led[-1][0] - sent_us, 200)

    def test_the_stack_stays_in_the_upper_half_of_ram(self) -> None:
        self.board.open_session()
        self.board.send(wire.pose(SPREAD) + wire.hello() + wire.pose(SPREAD))
        self.assertGreater(self.board.lowest_stack, 0x500)

    def test_a_new_pose_shows_within_a_millisecond(self) -> None:
        self.assertLess(max(each.first_finger_us for each in reaction.measure(200)), 1000)

    def test_a_pose_straight_after_a_move_of_the_wrist_shows_nearly_as_soon(self) -> None:
        self.assertLess(max(each.first_finger_us for each in reaction.measure(200, with_wrist=True)), 1500)
