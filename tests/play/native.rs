//! The project's own board, as the hand of a test.

use roshambot_emulator::Rig;

use crate::common::Sandbox;

/// The sandbox's settings call it calibrated, so that it gets whole poses.
pub fn calibrated_board(sandbox: &Sandbox) -> Rig {
    sandbox.write("roshambot.toml", "hands.native.calibrated = true");
    Rig::naming_poses()
}
