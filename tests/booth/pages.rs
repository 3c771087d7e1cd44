//! Every visit to the pages, in each browser. Starting one is slow, so it makes several visits in turn.

use crate::booth::browser::{Browser, Visit};
use crate::booth::drivers::Make;
use crate::booth::{misses, operator, referee, scoreboard};
use crate::common::Sandbox;

fn visit_all(make: Make, visits: &[&[Visit]]) {
    let mut browser = Browser::start(make);
    for visit in visits.concat() {
        visit(&Sandbox::new(), &mut browser);
        browser.leave();
    }
}

#[test]
fn the_scoreboard_works_in_chromium() {
    visit_all(Make::Chromium, &[scoreboard::VISITS]);
}

#[test]
fn the_operators_and_the_referees_pages_work_in_chromium() {
    visit_all(Make::Chromium, &[operator::VISITS, referee::VISITS]);
}

#[test]
fn missed_throws_are_explained_in_chromium() {
    visit_all(Make::Chromium, &[misses::VISITS]);
}

#[test]
#[ignore = "run by scripts/test-firefox"]
fn every_page_works_in_firefox() {
    visit_all(Make::Firefox, &[operator::VISITS, scoreboard::VISITS, misses::VISITS, referee::VISITS]);
}
