//! `roshambot stats`, on the stored sample of the log's format.

use serde_json::json;

use crate::common::{Running, Sandbox, fixture};

fn sample() -> String {
    std::fs::read_to_string(fixture("formats/rounds-v1.jsonl")).unwrap()
}

fn marked_sample() -> String {
    std::fs::read_to_string(fixture("formats/rounds-v1-marked.jsonl")).unwrap()
}

#[test]
fn it_sums_up_the_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("log", sample());
    let stats = sandbox.run(&["stats", "log", "--json"]).ok().json().remove(0);
    assert_eq!(stats["results"], json!({"robot": 3, "human": 2, "tie": 1, "void": 1}));
    assert_eq!(stats["matches"], json!({"robot": 1, "human": 1}));
    assert_eq!(stats["honest_matches"], json!({"robot": 1, "human": 0}));
    assert_eq!(stats["staged_matches"], json!({"robot": 0, "human": 1}));
    assert_eq!(stats["by_play"]["lose"], json!({"robot": 0, "human": 2, "tie": 0, "void": 0}));
    assert_eq!(stats["human_shapes"], json!({"rock": 3, "paper": 2, "scissors": 1}));
    assert_eq!(stats["lead_ms"], json!({"p10": -33, "p50": 100, "p90": 133}));
    let text = sandbox.run(&["stats", "--log", "log"]).ok().stdout;
    assert!(text.contains("lose on purpose        2       0       2       0       0\n"), "{text}");
}

#[test]
fn the_fingers_are_summed_up_where_the_log_knows_their_delays() {
    let sandbox = Sandbox::new();
    sandbox.write("log", sample());
    let text = sandbox.run(&["stats", "log"]).ok().stdout;
    assert!(text.contains("the fingers' time is unknown: 5\n") && !text.contains("Its fingers"), "{text}");

    sandbox
        .write("log", sample() + &std::fs::read_to_string(fixture("formats/rounds-v1-timed.jsonl")).unwrap());
    let timing = sandbox.run(&["stats", "log", "--json"]).ok().json().remove(0)["timing"].take();
    assert_eq!(timing["lead_ms"], json!({"p10": -86, "p50": -86, "p90": 8}));
    assert_eq!([&timing["rock_lead_ms"]["p50"], &timing["untimed"]], [-4, 5]);
    assert_eq!(timing["verdicts"], json!({"early": 1, "unnoticed": 1, "late": 1}));
    let text = sandbox.run(&["stats", "log"]).ok().stdout;
    assert!(text.contains("camera: measured in 1, partly measured in 1, modelled in 1\n"), "{text}");
    let table = sandbox.run(&["stats", "log", "--csv"]).ok().stdout;
    assert!(table.ends_with(",false,,-85.7,late,62.0,measured,0.4,measured,90.0,measured,,,,\n"), "{table}");
}

#[test]
fn misses_are_no_rounds_and_only_marked_rounds_can_be_on_time() {
    let sandbox = Sandbox::new();
    let stats = |flags: &[&str]| sandbox.run(&[&["stats", "log"], flags].concat()).ok();
    sandbox.write("log", sample());
    let old = stats(&["--json"]).json().remove(0);
    assert_eq!(json!([old["missed"], old["on_time"], old["marks"]["late"]]), json!([0, null, 0]));

    sandbox.write("log", sample() + &marked_sample());
    let both = stats(&["--json"]).json().remove(0);
    assert_eq!(json!([both["rounds"], both["results"]["void"], both["missed"]]), json!([11, 1, 3]));
    assert_eq!(both["missed_by_cause"], json!({"too_small": 2, "too_dark": 0, "cut_off": 1, "unclear": 0}));
    assert_eq!(both["on_time"], 0.5);
    assert_eq!(both["marks"], json!({"marked": 4, "on_time": 2, "late": 1, "corrected": 1}));
    assert_eq!(both["honest_matches"]["robot"], 2);
    let text = stats(&[]).stdout;
    assert!(
        text.contains("Missed throws: 3 (too small 2, cut off 1)\nOn time: 50%, or 2 of the 4 "),
        "{text}"
    );
    let table = stats(&["--csv"]).stdout;
    assert!(table.contains(",,,,cut_off\n") && table.contains(",false,true,false,\n"), "{table}");
}

#[test]
fn the_hour_that_repeats_when_the_clocks_go_back_is_two_hours() {
    let sandbox = Sandbox::new();
    let at = |time: &str| marked_sample().replace("2026-12-01T12:00", time);
    let times =
        ["2026-03-29T00:59", "2026-03-29T01:00", "2026-10-25T00:10", "2026-10-25T00:50", "2026-10-25T01:10"];
    sandbox.write("log", times.map(at).concat());
    let run = |zone: &str, flags: &[&str]| {
        let mut command = sandbox.command(&[&["stats", "log", "--by", "hour"], flags].concat());
        command.env("TZ", zone);
        Running::start(command).finish().ok()
    };
    let berlin = "CET-1CEST,M3.5.0,M10.5.0/3";
    let hours = run(berlin, &["--json"]).json();
    let hours =
        Vec::from_iter(hours.iter().map(|hour| json!([hour["hour"], hour["rounds"], hour["missed"]])));
    let wanted = [
        json!(["2026-03-29T01:00:00+01:00", 4, 3]),
        json!(["2026-03-29T03:00:00+02:00", 4, 3]),
        json!(["2026-10-25T02:00:00+02:00", 8, 6]),
        json!(["2026-10-25T02:00:00+01:00", 4, 3]),
    ];
    assert_eq!(hours, wanted);
    let text = run(berlin, &[]).stdout;
    let row = Vec::from_iter(text.lines().last().unwrap().split_whitespace()).join(" ");
    assert_eq!(row, "2026-10-25 02:00 +01:00 4 4 0 50% 1 1 3 (too small 2, cut off 1)");
    assert_eq!(run("IST-5:30", &["--json"]).json()[0]["hour"], "2026-03-29T06:00:00+05:30");
}

#[test]
fn the_csv_has_the_fields_of_each_line() {
    let sandbox = Sandbox::new();
    sandbox.write("log", sample());
    let printed = sandbox.run(&["stats", "log", "--csv"]).ok().stdout;
    let rows: Vec<_> = printed.lines().collect();
    assert_eq!(rows.len(), 8);
    assert_eq!(
        rows[0],
        "version,time,mode,outcome,human,robot,result,lead_ms,best_of,robot_score,human_score,match_winner,seal,\
         local_time,staged_match,void_reason,timing_lead_ms,timing_verdict,camera_ms,camera_basis,computing_ms,\
         computing_basis,hand_ms,hand_basis,corrected,late,on_time,missed"
    );
    assert!(
        rows[3].starts_with("1,2026-12-01T10:02:00.000Z,throw,win,paper,scissors,robot,133.3,3,2,0,robot,,")
    );
    sandbox.run(&["stats", "log", "--csv", "out.csv"]).ok();
    assert_eq!(std::fs::read_to_string(sandbox.path("out.csv")).unwrap(), printed);
}

#[test]
fn one_staged_round_makes_its_whole_match_staged_whether_or_not_the_lines_are_numbered() {
    let sandbox = Sandbox::new();
    let numbered = std::fs::read_to_string(fixture("formats/rounds-v1-numbered.jsonl")).unwrap();
    for log in [numbered.replace("match_round", "other"), numbered] {
        sandbox.write("log", log);
        let stats = sandbox.run(&["stats", "log", "--json"]).ok().json().remove(0);
        assert_eq!([&stats["staged_matches"]["robot"], &stats["honest_matches"]["robot"]], [2, 1]);
        let table = sandbox.run(&["stats", "log", "--csv"]).ok().stdout;
        let staged: Vec<_> = table.lines().skip(1).map(|row| row.contains(",true,")).collect();
        assert_eq!(staged, [[true; 7].as_slice(), &[false; 2]].concat(), "{table}");
    }
}

#[test]
fn a_torn_start_an_empty_range_an_endless_file_and_output_onto_the_log_are_told_apart() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("log", "{\"version\":1,\"ti\n".repeat(2000) + &sample());
    assert_eq!(sandbox.run(&["stats", "log", "--json"]).ok().json()[0]["rounds"], 7);
    assert_eq!(
        sandbox.run(&["stats", "log", "--until", "2020-01-01"]).ok().stdout,
        "No rounds in this range.\n"
    );
    sandbox.run(&["stats", "/dev/zero"]).fails(2, "not a round log");
    let before = std::fs::read(&log).unwrap();
    let mut command = sandbox.command(&["stats", "log", "--csv"]);
    command.stdout(std::fs::File::options().append(true).open(&log).unwrap());
    Running::start(command).finish().fails(2, "left alone");
    assert_eq!(std::fs::read(log).unwrap(), before);
}

#[test]
fn days_and_limits_are_local() {
    let sandbox = Sandbox::new();
    // In this zone, midnight falls between the third round and the fourth.
    sandbox.write(
        "log",
        sample()
            .replace("T10:00", "T14:57")
            .replace("T10:01", "T14:58")
            .replace("T10:02", "T14:59")
            .replace("T10:", "T15:"),
    );
    let run = |flags: &[&str]| {
        let mut command = sandbox.command(&[&["stats", "log"], flags].concat());
        command.env("TZ", "JST-9");
        Running::start(command).finish()
    };
    let days = run(&["--json", "--by", "day"]).ok().json();
    let days: Vec<_> = days.iter().map(|day| json!([day["day"], day["rounds"]])).collect();
    assert_eq!(days, [json!(["2026-12-01", 3]), json!(["2026-12-02", 4])]);
    assert!(run(&["--by", "day"]).ok().stdout.contains("Wednesday 2026-12-02"));
    assert_eq!(run(&["--json", "--until", "2026-12-01"]).ok().json()[0]["rounds"], 3);
    assert_eq!(
        run(&["--json", "--since", "2026-12-02", "--until", "2026-12-02 00:05"]).ok().json()[0]["rounds"],
        2
    );
    let table = run(&["--csv", "--since", "2026-12-02T00:05"]).ok().stdout;
    assert!(table.lines().nth(1).unwrap().contains(",human,,2026-12-02 00:05:00,true,"), "{table}");
    run(&["--since", "01/12/2026"]).fails(2, "2026-03-01");
    run(&["--since", "2026-12-03", "--until", "2026-12-01"]).fails(2, "swap");
}

#[test]
fn an_export_overwrites_no_log_and_carries_no_formula() {
    let sandbox = Sandbox::new();
    let edited = sample().replacen("2026-12-01T10:00:00.000Z", "=1+1", 1).replace("\"paper:", "\"=paper:");
    let log = sandbox.write("log", &edited);
    sandbox.run(&["stats", "--csv", "log"]).fails(2, "left alone");
    assert_eq!(std::fs::read_to_string(log).unwrap(), edited);
    assert!(!sandbox.run(&["stats", "log", "--csv"]).fails(0, "skipped in log: 2").stdout.contains('='));
}

#[test]
fn an_export_that_is_replaced_keeps_its_owner_and_mode() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let sandbox = Sandbox::new();
    let _ = sandbox.write("log", sample());
    let export = sandbox.write("out.csv", "");
    std::fs::set_permissions(&export, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root can give it away.
    let _ = chown(&export, Some(1234), Some(1234));
    let keeping = || export.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = keeping();
    sandbox.run(&["stats", "log", "--csv", "out.csv"]).ok();
    assert_eq!(keeping(), before);
}

#[test]
fn a_log_saved_by_an_editor_reads_the_same() {
    let sandbox = Sandbox::new();
    let run = |bytes: &[u8]| {
        sandbox.write("log", bytes);
        let finished = sandbox.run(&["stats", "log", "--csv"]).ok();
        finished.stdout + &finished.stderr
    };
    let clean = run(sample().as_bytes());
    let windows = format!("\u{feff}{}", sample().replace('\n', " \r\n\r\n"));
    assert_eq!(run(windows.as_bytes()), clean);
    assert_eq!(run(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
    assert_eq!(run(sample().repeat(5).replace('\n', "\r").as_bytes()), run(sample().repeat(5).as_bytes()));
}

#[test]
fn missing_empty_foreign_and_newer_logs_are_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.run(&["stats"]).fails(1, "`roshambot play` writes it");
    sandbox.write("empty", "");
    assert_eq!(sandbox.run(&["stats", "empty"]).ok().stdout, "No rounds yet.\n");
    sandbox.run(&["stats", &fixture("labels.jsonl")]).fails(2, "not a round log");
    sandbox.run(&["stats", &fixture("paper-30.mp4")]).fails(2, "not a round log");
    sandbox.write("newer", sample() + "{\"version\":2}\n");
    sandbox.run(&["stats", "newer", "--csv", "out.csv"]).fails(1, "upgrade");
    assert!(!sandbox.path("out.csv").exists());
}
