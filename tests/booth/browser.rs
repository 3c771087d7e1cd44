//! Headless Chromium, driven through ChromeDriver.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Running, wait_for};
use crate::rig::agent;

pub struct Browser {
    session: String,
    driver: Running,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let find = |program: &str| {
            let folders = std::env::var_os("PATH").unwrap_or_default();
            let found = std::env::split_paths(&folders)
                .map(|folder| folder.join(program))
                .find(|path| path.is_file());
            found.unwrap_or_else(|| {
                panic!("{program} is not on PATH; run scripts/need chromium chromium-driver")
            })
        };
        let mut command = Command::new(find("chromedriver"));
        command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut driver = Running::start(command);
        let started =
            wait_for("ChromeDriver", || Some(driver.line()).filter(|line| line.contains("successfully")));
        let port = started.trim_end_matches('.').rsplit(' ').next().unwrap();

        let profile = tempfile::tempdir().unwrap();
        let mut flags = format!(
            "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
             --disable-component-update --disable-sync --no-proxy-server --mute-audio \
             --force-prefers-reduced-motion --user-data-dir={}",
            profile.path().display()
        );
        // SAFETY: `geteuid` has no preconditions. Chromium will not start as root with its sandbox.
        if unsafe { libc::geteuid() } == 0 {
            flags += " --no-sandbox";
        }
        let options = json!({"binary": find("chromium"), "args": flags.split(' ').collect::<Vec<_>>()});
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let mut browser =
            Self { session: format!("http://127.0.0.1:{port}/session"), driver, _profile: profile };
        let created = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", created["sessionId"].as_str().unwrap());
        browser
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    pub fn resize(&self, width: u32, height: u32) {
        let params = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.post(
            "/goog/cdp/execute",
            json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": params}),
        );
    }

    /// The value of a JavaScript expression, in which `$(id)` is an element and `text(id)` its text.
    pub fn evaluate(&self, expression: &str) -> Value {
        let helpers = "const $ = (id) => document.getElementById(id), text = (id) => $(id).textContent;";
        self.post("/execute/sync", json!({"script": format!("{helpers} return {expression};"), "args": []}))
    }

    pub fn wait_until(&self, expression: &str) {
        wait_for(expression, || (self.evaluate(expression) == true).then_some(()));
    }

    pub fn click(&self, selector: &str) {
        let element = self.element(selector);
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/click"), json!({}));
    }

    pub fn press(&self, key: &str) {
        let actions = json!([{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]);
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}));
    }

    /// Drags from the element's centre, by this many pixels.
    pub fn drag(&self, selector: &str, x: i32, y: i32) {
        let actions = json!([
            {"type": "pointerMove", "origin": self.element(selector), "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": x, "y": y},
            {"type": "pointerUp", "button": 0},
        ]);
        self.post("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]}));
    }

    /// Script errors, failed loads and policy violations since the last call.
    pub fn errors(&self) -> Value {
        self.post("/se/log", json!({"type": "browser"}))
    }

    fn element(&self, selector: &str) -> Value {
        self.post("/element", json!({"using": "css selector", "value": selector}))
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let mut response = agent().post(format!("{}{path}", self.session)).send_json(&body).unwrap();
        let mut reply: Value = response.body_mut().read_json().unwrap();
        assert!(response.status().is_success(), "{body}: {}", reply["value"]["message"]);
        reply["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
        // SAFETY: `killpg` touches no memory, and the driver leads its own group and is not yet reaped.
        unsafe { libc::killpg(self.driver.id() as i32, libc::SIGKILL) };
    }
}
