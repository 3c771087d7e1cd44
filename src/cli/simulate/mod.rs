//! `roshambot simulate`: five commands on rendered clips. Each file has one, with the flags that choose it.

mod from_tracks;
mod referee;
mod report;
mod scenarios;
mod score;
mod tracks;
mod write;

use super::options::{ModelOptions, TuningOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenarios: scenarios::ScenarioArgs,
    #[command(flatten)]
    props: scenarios::PropArgs,
    #[command(flatten)]
    write: write::WriteArgs,
    #[command(flatten)]
    tracks: tracks::TracksArgs,
    #[command(flatten)]
    from_tracks: from_tracks::FromTracksArgs,
    #[command(flatten)]
    referee: referee::RefereeArgs,
    #[command(flatten)]
    tuning: TuningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    output: report::ReportArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { tuning, output, .. } = &args;
    let props = args.props.open()?;
    let by_rate = args.scenarios.by_rate(&args.referee.parties);
    if let Some(folder) = &args.write.folder {
        return write::run(&args.write, folder, &by_rate.concat(), &props, args.props.inputs());
    }
    let models = args.model.load()?;
    if args.tracks.tracks {
        tracks::run(&by_rate.concat(), &props, &models, tuning)
    } else if let Some(file) = &args.from_tracks.file {
        from_tracks::run(file, &models, tuning, *output)
    } else if args.referee.parties.is_empty() {
        by_rate.iter().try_for_each(|clips| score::run(clips, &props, &models, tuning, *output))
    } else {
        by_rate.iter().try_for_each(|clips| referee::run(clips, &props, &models, tuning, output.output))
    }
}
