//! The computer that a measurement was made on, since power saving alone can double it.

use std::{fmt, fs, thread};

use serde::Serialize;

/// What the system does not tell is `None`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Machine {
    version: &'static str,
    debug_build: bool,
    processor: Option<String>,
    cores: Option<usize>,
    /// The governor, then the energy preference and the platform's profile where there are any.
    power_mode: Option<String>,
    /// The load average of the last minute.
    load: Option<f64>,
}

impl Machine {
    pub fn here() -> Self {
        let read = |path| Some(fs::read_to_string(path).ok()?.trim().to_owned());
        let processor = read("/proc/cpuinfo").and_then(|text| {
            // A Raspberry Pi has only the second.
            let line =
                text.lines().find(|line| line.starts_with("model name") || line.starts_with("Model"))?;
            Some(line.split_once(':')?.1.trim().to_owned())
        });
        let modes = [
            "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
            "/sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference",
            "/sys/firmware/acpi/platform_profile",
        ];
        Self {
            version: env!("CARGO_PKG_VERSION"),
            // The dev profile has debug assertions off, so only its folder gives it away.
            debug_build: std::env::current_exe()
                .is_ok_and(|path| path.with_extension("").ends_with("debug/roshambot")),
            processor,
            cores: thread::available_parallelism().ok().map(usize::from),
            power_mode: modes.into_iter().filter_map(read).reduce(|all, mode| format!("{all}/{mode}")),
            load: read("/proc/loadavg").and_then(|text| text.split(' ').next()?.parse().ok()),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.processor.as_deref().unwrap_or(std::env::consts::ARCH))?;
        self.cores.iter().try_for_each(|cores| write!(formatter, ", {cores} cores"))?;
        write!(formatter, ", power mode {}", self.power_mode.as_deref().unwrap_or("unknown"))?;
        self.load.iter().try_for_each(|load| write!(formatter, ", load {load}"))?;
        let build = if self.debug_build { " (a debug build, which is slower)" } else { "" };
        write!(formatter, "; roshambot {}{build}", self.version)
    }
}
