//! The bytes of each pose under [hands.custom].

use super::table::{Result, Table};
use roshambot_core::rules::Pose;
use roshambot_hands::{CustomBytes, LONGEST_WRITE};

pub(super) fn read(table: &mut Table) -> Result<CustomBytes> {
    let mut bytes = CustomBytes { relax: command(table, "relax")?, ..CustomBytes::default() };
    for pose in Pose::ALL {
        bytes.poses[pose as usize] = command(table, pose.name())?;
    }
    Ok(bytes)
}

fn command(table: &mut Table, key: &'static str) -> Result<Vec<u8>> {
    let expected = r#"text such as "R\n", or bytes such as { hex = "AA 02 55" }"#;
    let text = table.get(key, expected, |item| match item.as_table_like() {
        Some(entries) => entries.contains_key("hex").then_some(None),
        None => item.as_str().map(Some),
    })?;
    let bytes = match text {
        None => Vec::new(),
        Some(Some(text)) if !text.is_ascii() && table.written(key).contains(r"\x") => {
            return Err(
                table.error(key, r#"has a \x above 7F, which is two bytes in text; write { hex = "..." }"#)
            );
        }
        Some(Some(text)) => text.into(),
        Some(None) => table.table(key)?.map(read_hex).transpose()?.unwrap_or_default(),
    };
    if bytes.len() > LONGEST_WRITE {
        return Err(
            table.error(key, format!("has {} bytes, but may have {LONGEST_WRITE} at most", bytes.len()))
        );
    }
    Ok(bytes)
}

fn read_hex(mut table: Table) -> Result<Vec<u8>> {
    let expected = r#"two hex digits for each byte, in quotes, such as "AA 02 55""#;
    let bytes = table.get("hex", expected, |item| {
        let words = item.as_str()?.split(|letter: char| letter.is_whitespace() || letter == ',');
        let runs = words
            .map(|word| hex::decode(word.strip_prefix("0x").filter(|rest| !rest.is_empty()).unwrap_or(word)));
        runs.collect::<std::result::Result<Vec<_>, _>>().ok()
    })?;
    table.finish()?;
    Ok(bytes.unwrap_or_default().concat())
}
