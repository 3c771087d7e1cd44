//! Starting a headless browser, and sending it WebDriver's commands: Chromium through ChromeDriver, and
//! Firefox through its own Marionette port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::booth::rig::agent;
use crate::common::{PATIENCE, Running, wait_for};

/// Both browsers take this name for loopback, but treat its pages as they would any over plain HTTP.
pub const PLAIN_HOST: &str = "booth";

const FIREFOX_SETTINGS: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.localDomains", "booth");
user_pref("network.proxy.type", 0);
user_pref("dom.security.https_first", false);
user_pref("intl.accept_languages", "en");
user_pref("ui.prefersReducedMotion", 1);
user_pref("layout.frame_rate", 20);
user_pref("toolkit.legacyUserProfileCustomizations.stylesheets", true);
"#;
/// Makes the window all page, and lets it be as narrow as a phone.
const FIREFOX_STYLE: &str = ":root { min-width: 0 !important } #navigator-toolbox { visibility: collapse }";

enum Link {
    /// The session's address.
    Chromium(String),
    Firefox(BufReader<TcpStream>),
}

pub struct Driver {
    link: Link,
    process: Running,
    _profile: TempDir,
}

fn find(names: &[&str]) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let paths = names.iter().flat_map(|name| std::env::split_paths(&folders).map(move |dir| dir.join(name)));
    paths.into_iter().find(|path| path.is_file()).unwrap_or_else(|| panic!("no {names:?}; run scripts/test"))
}

/// Not under /tmp, which Ubuntu's confined browsers cannot see.
fn profile() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

fn start(program: &Path, args: &[&str]) -> Running {
    let mut command = Command::new(program);
    command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    Running::start(command)
}

impl Driver {
    pub fn chromium() -> Self {
        let (profile, mut process) = (profile(), start(&find(&["chromedriver"]), &["--port=0"]));
        let line = wait_for("ChromeDriver", || Some(process.line()).filter(|line| line.contains("success")));
        let address =
            format!("http://127.0.0.1:{}/session", line.trim_end_matches('.').rsplit(' ').next().unwrap());
        let mut flags: Vec<_> =
            "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --mute-audio \
             --disable-background-networking --disable-component-update --no-proxy-server --accept-lang=en \
             --force-prefers-reduced-motion --hide-scrollbars"
                .split(' ')
                .map(String::from)
                .collect();
        flags.push(format!("--user-data-dir={}", profile.path().display()));
        flags.push(format!("--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"));
        // SAFETY: `geteuid` has no preconditions. Chromium will not start as root with its sandbox.
        flags.extend((unsafe { libc::geteuid() } == 0).then(|| "--no-sandbox".into()));
        let mut driver = Self { link: Link::Chromium(address.clone()), process, _profile: profile };
        // ChromeDriver finds its own browser, under whichever name the system has it.
        let wanted = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let created = driver.send("", "", wanted);
        driver.link = Link::Chromium(format!("{address}/{}", created["sessionId"].as_str().unwrap()));
        driver
    }

    pub fn firefox() -> Self {
        let profile = profile();
        let file = |name| profile.path().join(name);
        std::fs::create_dir(file("chrome")).unwrap();
        std::fs::write(file("chrome/userChrome.css"), FIREFOX_STYLE).unwrap();
        std::fs::write(file("user.js"), FIREFOX_SETTINGS).unwrap();
        let flags =
            ["--headless", "--marionette", "--no-remote", "--profile", profile.path().to_str().unwrap()];
        let process = start(&find(&["firefox-esr", "firefox"]), &flags);
        let port = || std::fs::read_to_string(file("MarionetteActivePort")).ok()?.trim().parse::<u16>().ok();
        let stream = TcpStream::connect(("127.0.0.1", wait_for("Firefox", port))).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut stream = BufReader::new(stream);
        assert_eq!(receive(&mut stream)["marionetteProtocol"], 3);
        let mut driver = Self { link: Link::Firefox(stream), process, _profile: profile };
        driver.send("", "NewSession", json!({}));
        driver
    }

    /// A command has a `path` in ChromeDriver, and a `name` in Marionette.
    pub fn send(&mut self, path: &str, name: &str, body: Value) -> Value {
        match &mut self.link {
            Link::Chromium(session) => {
                let mut response = agent().post(format!("{session}{path}")).send_json(&body).unwrap();
                let mut reply: Value = response.body_mut().read_json().unwrap();
                assert!(response.status().is_success(), "{body}: {}", reply["value"]["message"]);
                reply["value"].take()
            }
            Link::Firefox(stream) => {
                let message = json!([0, 1, format!("WebDriver:{name}"), body]).to_string();
                stream.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
                let mut reply = receive(stream);
                assert!(reply[2].is_null(), "{message}: {}", reply[2]["message"]);
                reply[3]["value"].take()
            }
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        let body = match self.link {
            Link::Chromium(_) => json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size}),
            Link::Firefox(_) => size,
        };
        self.send("/goog/cdp/execute", "SetWindowRect", body);
    }

    /// A PNG in base64.
    pub fn screenshot(&mut self) -> String {
        let body = json!({"cmd": "Page.captureScreenshot", "params": {}, "full": false});
        let reply = self.send("/goog/cdp/execute", "TakeScreenshot", body);
        reply.get("data").unwrap_or(&reply).as_str().unwrap().into()
    }
}

/// Marionette's messages are a length, a colon and JSON.
fn receive(stream: &mut BufReader<TcpStream>) -> Value {
    let length = String::from_utf8(stream.by_ref().split(b':').next().unwrap().unwrap()).unwrap();
    serde_json::from_reader(stream.take(length.parse().unwrap())).unwrap()
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Link::Chromium(session) = &self.link {
            let _ = agent().delete(session).call();
        }
        // SAFETY: `killpg` touches no memory, and the process leads its own group and is not yet reaped.
        unsafe { libc::killpg(self.process.id() as i32, libc::SIGKILL) };
    }
}
