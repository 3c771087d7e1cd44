//! Every visit to the pages, in each browser. One browser makes them all in turn, since starting it is slow.

use crate::booth::browser::Browser;
use crate::booth::drivers::Driver;
use crate::booth::{operator, referee, scoreboard};
use crate::common::Sandbox;

fn visit_all(mut browser: Browser) {
    for visit in operator::VISITS.iter().chain(scoreboard::VISITS).chain(referee::VISITS) {
        visit(&Sandbox::new(), &mut browser);
        browser.leave();
    }
}

#[test]
fn the_pages_work_in_chromium() {
    visit_all(Browser::new("chromium", Driver::chromium()));
}

#[test]
fn the_pages_work_in_firefox() {
    visit_all(Browser::new("firefox", Driver::firefox()));
}
