//! What a person does in a browser, and what they see.

use std::time::Instant;

use base64::Engine;
use serde_json::{Value, json};

use crate::booth::drivers::Driver;
use crate::common::{PATIENCE, Sandbox, wait_for};

const PHONE: (u32, u32) = (390, 844);
const PHONE_ON_ITS_SIDE: (u32, u32) = (844, 390);
const TELEVISION: (u32, u32) = (1920, 1080);

const HELPERS: &str = "
    const $ = (id) => document.getElementById(id), text = (id) => $(id)?.textContent;
    const shown = (id) => Boolean($(id)?.checkVisibility());
    const painted = (id) => $(id).getContext('2d').getImageData($(id).width / 2, $(id).height / 2, 1, 1).data[3] > 0;";

const NOTE_ERRORS: &str = "['error', 'unhandledrejection', 'securitypolicyviolation'].forEach((kind) =>
    addEventListener(kind, (event) => (sessionStorage.errors += `${kind}: ${event.message ?? event.reason}`)))";

/// Text under 12 px or wider than its box, targets under 44 px, and a page that is larger than the screen.
const FLAWS: &str = "[...document.body.querySelectorAll('*')].filter((element) => element.checkVisibility()).flatMap((element) => {
    const { width, height } = element.getBoundingClientRect();
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    return [
        hasText && parseFloat(getComputedStyle(element).fontSize) < 12 && 'small text',
        hasText && element.clientWidth && element.scrollWidth > element.clientWidth + 1 && 'spills',
        element.matches('a, button, select, input') && Math.min(width, height) < 43.9 && 'small target',
    ].filter(Boolean).map((flaw) => `${flaw}: ${element.outerHTML.slice(0, 80)}`);
}).concat(
    document.documentElement.scrollWidth > innerWidth ? 'too wide' : [],
    $('headline') && innerWidth > innerHeight && document.documentElement.scrollHeight > innerHeight ? 'too high' : [],
)";

pub type Visit = fn(&Sandbox, &mut Browser);

pub struct Browser {
    pub name: &'static str,
    driver: Driver,
}

impl Browser {
    pub fn new(name: &'static str, driver: Driver) -> Self {
        let mut browser = Self { name, driver };
        browser.resize(PHONE_ON_ITS_SIDE);
        browser
    }

    pub fn open(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.driver.send("/url", "Navigate", json!({"url": url}));
        }
        self.evaluate(NOTE_ERRORS);
    }

    /// Leaves the page, which must have had no script errors or policy violations.
    pub fn leave(&mut self) {
        assert_eq!(self.evaluate("sessionStorage.errors ?? null"), Value::Null);
        self.evaluate("(localStorage.clear(), sessionStorage.clear())");
        self.driver.send("/url", "Navigate", json!({"url": "about:blank"}));
    }

    fn resize(&mut self, (width, height): (u32, u32)) {
        self.driver.resize(width, height);
        self.wait_until(&format!("innerWidth === {width} && innerHeight === {height}"));
    }

    /// The value of a JavaScript expression, which may use the helpers above.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let script = format!("{HELPERS} return {expression};");
        self.driver.send("/execute/sync", "ExecuteScript", json!({"script": script, "args": []}))
    }

    #[track_caller]
    pub fn check(&mut self, expression: &str) {
        assert!(
            self.evaluate(expression) == true,
            "not {expression} in {}",
            self.evaluate("document.body.innerText")
        );
    }

    #[track_caller]
    pub fn wait_until(&mut self, expression: &str) {
        let deadline = Instant::now() + PATIENCE / 2;
        if !wait_for(expression, || {
            (self.evaluate(expression) == true)
                .then_some(true)
                .or((Instant::now() > deadline).then_some(false))
        }) {
            self.check(expression);
        }
    }

    /// Checks the layout on each screen. With `PICTURES=FOLDER` it also saves what each shows.
    #[track_caller]
    pub fn look(&mut self, state: &str) {
        for size @ (width, height) in [TELEVISION, PHONE, PHONE_ON_ITS_SIDE] {
            self.resize(size);
            if let Ok(folder) = std::env::var("PICTURES") {
                let png = base64::engine::general_purpose::STANDARD.decode(self.driver.screenshot()).unwrap();
                std::fs::write(format!("{folder}/{}-{state}-{width}.png", self.name), png).unwrap();
            }
            assert_eq!(self.evaluate(FLAWS), json!([]), "{state} on {width}x{height}");
        }
    }

    pub fn on_a_phone<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        self.resize(PHONE);
        let result = act(self);
        self.resize(PHONE_ON_ITS_SIDE);
        result
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0, 0);
    }

    /// Presses the mouse on the element's centre, and lets go this many pixels away.
    pub fn drag(&mut self, selector: &str, x: i32, y: i32) {
        let element = format!("document.querySelector('{selector}')");
        self.wait_until(&format!("Boolean({element}?.checkVisibility()) && !{element}.disabled"));
        let origin = self.evaluate(&format!("({element}.scrollIntoView({{block: 'center'}}), {element})"));
        let actions = json!([
            {"type": "pointerMove", "origin": origin, "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": x, "y": y},
            {"type": "pointerUp", "button": 0},
        ]);
        self.act(json!({"type": "pointer", "id": "mouse", "actions": actions}));
    }

    pub fn press(&mut self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.act(json!({"type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>()}));
    }

    fn act(&mut self, source: Value) {
        self.driver.send("/actions", "PerformActions", json!({"actions": [source]}));
    }
}
