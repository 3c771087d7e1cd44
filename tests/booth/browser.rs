//! What a person does in a browser, and what they see.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use fantoccini::Locator;
use fantoccini::actions::{
    InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction,
};
use serde_json::{Value, json};

use crate::booth::drivers::{Driver, Make};
use crate::common::{PATIENCE, Sandbox};

/// Each question costs the browser processor time that the page and the game need.
const POLL: Duration = Duration::from_millis(50);

/// WebDriver's code for the key.
pub const ESCAPE: &str = "\u{e00c}";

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
    driver: Driver,
}

impl Browser {
    pub fn start(make: Make) -> Self {
        Self::start_with(make, &[])
    }

    pub fn start_with(make: Make, flags: &[&str]) -> Self {
        let mut browser = Self { driver: Driver::start(make, flags) };
        browser.resize(PHONE_ON_ITS_SIDE);
        browser
    }

    pub fn make(&self) -> Make {
        self.driver.make
    }

    pub fn open(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.driver.run(self.driver.client.goto(url));
        }
        self.evaluate(NOTE_ERRORS);
    }

    /// Leaves the page, which must have had no script errors or policy violations.
    pub fn leave(&mut self) {
        assert_eq!(self.evaluate("sessionStorage.errors ?? null"), Value::Null);
        self.evaluate("(localStorage.clear(), sessionStorage.clear())");
        self.driver.run(self.driver.client.goto("about:blank"));
    }

    fn resize(&mut self, (width, height): (u32, u32)) {
        self.driver.resize(width, height);
        self.wait_until(&format!("innerWidth === {width} && innerHeight === {height}"));
    }

    /// The value of a JavaScript expression, which may use the helpers above.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let script = format!("{HELPERS} return {expression};");
        self.driver.run(self.driver.client.execute(&script, Vec::new()))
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
        while self.evaluate(expression) != true {
            if Instant::now() > deadline {
                return self.check(expression);
            }
            thread::sleep(POLL);
        }
    }

    /// Checks the layout on each screen. With `PICTURES=FOLDER` it also saves what each shows.
    #[track_caller]
    pub fn look(&mut self, state: &str) {
        for size @ (width, height) in [TELEVISION, PHONE, PHONE_ON_ITS_SIDE] {
            self.resize(size);
            if let Ok(folder) = std::env::var("PICTURES") {
                let png = self.driver.run(self.driver.client.screenshot());
                std::fs::write(format!("{folder}/{:?}-{state}-{width}.png", self.make()), png).unwrap();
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

    pub fn choose_language(&mut self, code: &str) {
        self.evaluate(&format!(
            "($('language').value = '{code}', $('language').dispatchEvent(new Event('change')))"
        ));
    }

    pub fn choose_file(&mut self, selector: &str, file: &Path) {
        let input = self.driver.run(self.driver.client.find(Locator::Css(selector)));
        self.driver.run(input.send_keys(file.to_str().unwrap()));
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0, 0);
    }

    /// Presses the mouse on the element's centre, and lets go this many pixels away.
    pub fn drag(&mut self, selector: &str, x: i32, y: i32) {
        let element = format!("document.querySelector('{selector}')");
        self.wait_until(&format!("Boolean({element}?.checkVisibility()) && !{element}.disabled"));
        self.evaluate(&format!("{element}.scrollIntoView({{block: 'center'}})"));
        let element = self.driver.run(self.driver.client.find(Locator::Css(selector)));
        let mouse = MouseActions::new("mouse".into())
            .then(PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 })
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(PointerAction::MoveBy { duration: None, x: x.into(), y: y.into() })
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.driver.run(self.driver.client.perform_actions(mouse));
    }

    pub fn press(&mut self, keys: &str) {
        let strokes = keys.chars().flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        let keyboard = strokes.fold(KeyActions::new("keys".into()), KeyActions::then);
        self.driver.run(self.driver.client.perform_actions(keyboard));
    }
}
