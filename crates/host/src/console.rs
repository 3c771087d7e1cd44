//! Messages for the operator, from any layer.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

/// Prints a line to standard error under the program's name. Play goes on if nobody reads it.
pub fn say(message: impl Display) {
    let _ = io::stderr().write_all(escaped(&format!("roshambot: {message}\n")).as_bytes());
}

/// `text` with nothing that a terminal would obey, apart from line ends and tabs. The escapes are JSON's, so a
/// line of JSON keeps its meaning.
pub fn escaped(text: &str) -> Cow<'_, str> {
    let is_obeyed = |letter: char| {
        let turns_text_round = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        letter.is_control() && !matches!(letter, '\n' | '\t') || turns_text_round
    };
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let shown = |letter: char| {
        if is_obeyed(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    text.chars().map(shown).collect::<String>().into()
}
