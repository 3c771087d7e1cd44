//! A headless browser under its WebDriver server.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use fantoccini::error::CmdError;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use ureq::http::Method;
use url::{ParseError, Url};

use crate::common::{PATIENCE, Running, wait_for};

/// Both browsers take this name for loopback, but treat its pages as they would any over plain HTTP.
pub const PLAIN_HOST: &str = "booth";

const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --mute-audio \
    --disable-background-networking --disable-component-update --no-proxy-server --accept-lang=en \
    --force-prefers-reduced-motion --hide-scrollbars";

/// Makes the window all page, and lets it be as narrow as a phone.
const FIREFOX_STYLE: &str = ":root { min-width: 0 !important } #navigator-toolbox { visibility: collapse }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Make {
    Chromium,
    Firefox,
}

pub struct Driver {
    pub make: Make,
    pub client: Client,
    runtime: Runtime,
    server: Running,
    _profile: TempDir,
}

fn chromium_options(profile: &Path, own_flags: &[&str]) -> Value {
    let mut flags: Vec<_> =
        CHROMIUM_FLAGS.split(' ').chain(own_flags.iter().copied()).map(String::from).collect();
    flags.push(format!("--user-data-dir={}", profile.display()));
    flags.push(format!("--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"));
    // SAFETY: `geteuid` has no preconditions. Chromium will not start as root with its sandbox.
    flags.extend((unsafe { libc::geteuid() } == 0).then(|| "--no-sandbox".into()));
    json!({"goog:chromeOptions": {"args": flags}})
}

fn firefox_options(profile: &Path) -> Value {
    std::fs::create_dir(profile.join("chrome")).unwrap();
    std::fs::write(profile.join("chrome/userChrome.css"), FIREFOX_STYLE).unwrap();
    let prefs = json!({
        "network.dns.localDomains": PLAIN_HOST,
        "network.proxy.type": 0,
        "dom.security.https_first": false,
        "intl.accept_languages": "en",
        "ui.prefersReducedMotion": 1,
        "layout.frame_rate": 20,
        "media.navigator.streams.fake": true,
        "media.navigator.permission.disabled": true,
        "toolkit.legacyUserProfileCustomizations.stylesheets": true,
    });
    json!({"moz:firefoxOptions": {"args": ["--headless", "--profile", profile], "prefs": prefs}})
}

/// Starts a server on a free port, and gives its address. The line that has `announcement` ends in the port.
fn serve(program: &str, announcement: &str) -> (Running, String) {
    let mut command = Command::new(program);
    command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut server = Running::start(command);
    let line = wait_for(program, || Some(server.line()).filter(|line| line.contains(announcement)));
    let port = line.trim_end_matches('.').rsplit([' ', ':']).next().unwrap();
    (server, format!("http://127.0.0.1:{port}"))
}

impl Driver {
    /// `flags` are for Chromium.
    pub fn start(make: Make, flags: &[&str]) -> Self {
        // Not under /tmp, which Ubuntu's confined browsers cannot see.
        let profile = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let ((server, address), options) = match make {
            Make::Chromium => (serve("chromedriver", "success"), chromium_options(profile.path(), flags)),
            Make::Firefox => (serve("geckodriver", "Listening"), firefox_options(profile.path())),
        };
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(options).unwrap());
        let client = runtime.block_on(builder.connect(&address)).unwrap();
        Self { make, client, runtime, server, _profile: profile }
    }

    /// Waits for a command of the client, which must succeed.
    #[track_caller]
    pub fn run<T>(&self, command: impl Future<Output = Result<T, CmdError>>) -> T {
        let reply = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, command).await });
        reply.expect("the browser has hung").unwrap()
    }

    pub fn resize(&self, width: u32, height: u32) {
        match self.make {
            Make::Chromium => drop(self.run(self.client.issue_cmd(EmulateScreen { width, height }))),
            Make::Firefox => self.run(self.client.set_window_size(width, height)),
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
        // SAFETY: `killpg` touches no memory, and the server leads its own group and is not yet reaped.
        unsafe { libc::killpg(self.server.id() as i32, libc::SIGKILL) };
    }
}

/// ChromeDriver's own command, since Chromium's window cannot be as narrow as a phone.
#[derive(Debug)]
struct EmulateScreen {
    width: u32,
    height: u32,
}

impl WebDriverCompatibleCommand for EmulateScreen {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap()))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        let screen =
            json!({"width": self.width, "height": self.height, "deviceScaleFactor": 1, "mobile": false});
        (
            Method::POST,
            Some(json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": screen}).to_string()),
        )
    }
}
