//! The checks of what a server needs in order to start.

use crate::carriers::Carriers;
use crate::cli::serve;
use crate::doctor::{GUIDE, Report, causes, check_accounts, warn_of_no_carrier};
use crate::{Config, Store, accounts};

pub(super) fn check_contracts(config: &Config, report: &mut Report) {
    match serve::answering(None, config) {
        Ok(_) if config.contract.is_none() && config.numbers.is_empty() => {
            report.pass("Contracts", "none is set, so callers can leave a message");
        }
        Ok(_) => report.pass("Contracts", "the agent can run each one"),
        Err(error) => {
            report.fail("Contracts", causes(error), "mend the file, or `contract` and [numbers] in the config")
        }
    }
}

pub(super) async fn check_store(config: &Config, report: &mut Report) {
    let opened = async {
        let folder = config.data_dir()?;
        Store::open(&folder, &config.store_settings()).await?;
        anyhow::Ok(folder)
    };
    match opened.await {
        Ok(folder) => report.pass("Store", format_args!("it opens, with its data in {}", folder.display())),
        Err(error) => {
            let fix = "make EARWITNESS_DATA_DIR a folder that you can write to, and check any EARWITNESS_DATABASE_URL";
            report.fail("Store", causes(error), fix);
        }
    }
}

/// Returns the carriers whose settings are whole.
pub(super) async fn check_carriers(config: &Config, report: &mut Report) -> Carriers {
    // A public URL that is not one is reported by its own check.
    let Ok(public_url) = accounts::public_url(config) else { return Vec::new() };
    let opened = accounts::open(config, &public_url);
    if opened.is_empty() {
        warn_of_no_carrier(report);
    }
    let whole = opened.into_iter().filter_map(|it| it.map_err(|error| report.fail("Carriers", error, GUIDE)).ok());
    let carriers: Carriers = whole.collect();
    check_accounts(&carriers, &public_url, config, report).await;
    carriers
}
