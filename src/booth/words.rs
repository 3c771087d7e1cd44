//! The scoreboard's words: the built-in table, and a user's file of the same form on top of it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use toml_edit::DocumentMut;

use crate::text;
use crate::usage_error::UsageError;
use crate::web::files;

const BUILT_IN: &str = include_str!("assets/words.toml");
const VERSION: i64 = 1;
/// Room for hundreds of languages.
const MAX_BYTES: u64 = 1 << 20;

/// By language, then by key.
type Table = BTreeMap<String, BTreeMap<String, String>>;

/// The table, and the script that reads it.
pub(super) fn routes(file: Option<&Path>, language: Option<&str>) -> anyhow::Result<Router> {
    let words = Json(load(file, language)?);
    let script = files(&[("/page/words.js", include_str!("assets/words.js"))]);
    Ok(script.route("/page/words.json", get(move || async move { words })))
}

/// The table as the page reads it. Without a `language`, a `file` with just one chooses it.
fn load(file: Option<&Path>, language: Option<&str>) -> anyhow::Result<Value> {
    let mut table = parse(BUILT_IN)?;
    let mut language = language.map(|code| code.trim().to_lowercase());
    if let Some(file) = file {
        let name = file.display();
        let text = text::read(file, MAX_BYTES, "a file of words");
        let added = parse(&text.with_context(|| format!("cannot read {name}, given to --words"))?)
            .and_then(|added| check(&added, &table).map(|()| added));
        let added = added.map_err(|cause| UsageError(format!("{name}: {cause}")))?;
        language = language.or_else(|| added.keys().next().filter(|_| added.len() == 1).cloned());
        for (code, words) in added {
            table.entry(code).or_default().extend(words);
        }
    }
    if let Some(code) = language.as_ref().filter(|code| !table.contains_key(*code)) {
        let known = table.into_keys().collect::<Vec<_>>().join(", ");
        bail!(UsageError(format!(
            "the scoreboard has no language `{code}`; use {known}, or add it with --words"
        )));
    }
    Ok(json!({"language": language, "table": table}))
}

fn parse(text: &str) -> anyhow::Result<Table> {
    let mut document: DocumentMut = text.parse()?;
    let version = document.remove("version").map_or(Some(VERSION), |version| version.as_integer());
    ensure!(version == Some(VERSION), "this roshambot reads only `version = {VERSION}`; upgrade it");
    ensure!(!document.is_empty(), "it has no language; start one with a line such as [fr]");
    let mut table = Table::new();
    for (code, words) in document.iter() {
        let words =
            words.as_table_like().with_context(|| format!("put `{code}` under a line such as [fr]"))?;
        for (key, word) in words.iter() {
            let word = word.as_str().with_context(|| format!("write `{key}` under [{code}] in quotes"))?;
            ensure!(
                !word.contains(text::UNREAD),
                "`{key}` under [{code}] is garbled; save the file as UTF-8"
            );
            table.entry(code.to_lowercase()).or_default().insert(key.into(), word.into());
        }
    }
    Ok(table)
}

/// Every key and every `{blank}` must be one that English has.
fn check(added: &Table, built_in: &Table) -> anyhow::Result<()> {
    let english = &built_in["en"];
    for (code, (key, word)) in
        added.iter().flat_map(|(code, words)| words.iter().map(move |word| (code, word)))
    {
        let Some(original) = english.get(key) else {
            let nearest = english.keys().min_by_key(|known| strsim::levenshtein(known, key));
            bail!("`{key}` under [{code}] is not a word of the scoreboard; try `{}`", nearest.unwrap_or(key));
        };
        let mut blanks = word.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        if let Some(blank) = blanks.find(|blank| !original.contains(&format!("{{{blank}}}"))) {
            bail!("`{key}` under [{code}] has no blank {{{blank}}}; in English it reads \"{original}\"");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_language_is_complete() {
        let table = parse(BUILT_IN).unwrap();
        assert!(table.keys().eq(["de", "en", "es", "ja"]));
        assert!(table.values().all(|words| words.keys().eq(table["en"].keys())));
        check(&table, &table).unwrap();
    }
}
