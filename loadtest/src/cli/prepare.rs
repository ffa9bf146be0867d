//! `loadtest prepare`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use super::{Simulated, today};
use crate::script::bookings;

const CONFIG: &str = "loadtest.toml";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to write the contracts, and a config file that gives each a number
    folder: PathBuf,
    #[command(flatten)]
    simulated: Simulated,
}

pub(super) fn run(Args { folder, simulated }: &Args) -> anyhow::Result<ExitCode> {
    let write = |name: &str, text: String| {
        let path = folder.join(name);
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))
    };
    // All of them, so that the server need not be set up again for a run with more scripts.
    let mut config = String::from("# The simulated calls' contracts, for this month.\n[numbers]\n");
    for (number, contract) in bookings::contracts(bookings::COUNT, today()) {
        let name = format!("{}.json", number.trim_start_matches('+'));
        write(&name, format!("{:#}\n", json!(contract)))?;
        config += &format!("\"{number}\" = \"{name}\"\n");
    }
    write(CONFIG, config)?;
    let scripts =
        tokio::runtime::Runtime::new()?.block_on(simulated.cast()?.bookings(simulated.count(None), today()))?;
    println!("{} calls are spoken. Start the server with --config {}", scripts.len(), folder.join(CONFIG).display());
    Ok(ExitCode::SUCCESS)
}
