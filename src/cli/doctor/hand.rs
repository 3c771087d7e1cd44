//! Chooses the hand that the verdict is for, and checks it without moving it.

use super::finding::{Finding, Status};
use crate::delays::millis;
use crate::settings::Settings;
use roshambot_hands::{Calibration, Hand, HandSpec, Probe};

pub(super) struct CheckedHand {
    pub calibration: Calibration,
    /// What the verdict calls it.
    pub name: String,
    pub findings: Vec<Finding>,
}

impl CheckedHand {
    /// With `may_be_lacking`, a hand with no port that cannot be found is no problem.
    pub fn of(settings: &Settings, is_flagged: bool, may_be_lacking: bool) -> anyhow::Result<Self> {
        let spec = &settings.hand;
        let calibration = settings.calibration(spec.kind).reached_by(spec);
        if calibration.make.is_simulated && !is_flagged {
            let fact = "none is named, so the verdict is for hobby servos; name yours with --hand, or \
                        `--hand sim` for the quicker one that `play` simulates";
            return Ok(Self {
                calibration: Calibration::typical("native".parse()?),
                name: "a hand of hobby servos".into(),
                findings: vec![Finding::new("hand", fact, None)],
            });
        }
        let mut findings = match Hand::open(spec, calibration.clone()) {
            Ok(hand) => findings_of(Probe::of(&hand), spec),
            Err(error) if may_be_lacking && spec.port.is_none() => {
                let message =
                    format!("the verdict is for a typical {} hand. To check yours: {error}", spec.kind);
                return Ok(Self {
                    calibration: Calibration::typical(spec.kind),
                    name: format!("a typical {} hand", spec.kind),
                    findings: vec![warning(message)],
                });
            }
            Err(error) => vec![Finding::problem("hand", error.to_string())],
        };
        findings.extend(calibration.warnings().into_iter().map(warning));
        let name = if calibration.make.is_simulated { "the simulated hand" } else { "the hand" };
        Ok(Self { calibration, name: name.into(), findings })
    }
}

fn warning(message: String) -> Finding {
    Finding { check: "hand", status: Status::Warning, message }
}

fn findings_of(probe: Probe, spec: &HandSpec) -> Vec<Finding> {
    let port = probe.status.port.map(|port| format!(" on {port}")).unwrap_or_default();
    let fact = match probe.status.round_trip {
        _ if spec.kind.make().is_simulated => "simulated; name a real one with --hand".to_owned(),
        Some(round_trip) => format!("{}{port} answers in {:.1} ms", spec.kind, millis(round_trip)),
        None => format!("{}{port} is open; it sends no answers, so it has no round trip", spec.kind),
    };
    let mut findings = vec![Finding::new("hand", fact, None)];
    // A slower timer comes with its fix in the advice.
    let prompt_timer = probe.ftdi_timer_ms.filter(|&timer| timer <= 1);
    findings
        .extend(prompt_timer.map(|timer| Finding::new("ftdi", format!("latency timer {timer} ms"), None)));
    findings.extend(probe.advice.into_iter().map(warning));
    findings
}
