//! The checks of what a server needs in order to start.

use crate::carriers::Carriers;
use crate::cli::serve;
use crate::doctor::{GUIDE, Report, causes, check_accounts, warn_of_no_carrier};
use crate::webhooks::Sender;
use crate::{Config, Store, accounts, agents};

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

/// No vendor is asked, so a key that is set may still be wrong.
pub(super) fn check_vendors(config: &Config, report: &mut Report) {
    if let Err(error) = config.engines.check() {
        report.fail("Engines", causes(error), "mend [engines] in the config; see docs/engines.md");
    }
    if let Err(error) = agents::check(&config.agents) {
        report.fail("Agents", causes(error), "set the variable, or mend [[agents]] in the config; see docs/agents.md");
    }
}

pub(super) async fn check_store(config: &Config, report: &mut Report) {
    let opened = async {
        let folder = config.data_dir()?;
        anyhow::Ok((Store::open(&folder, &config.store_settings()).await?, folder))
    };
    match opened.await {
        Ok((store, folder)) => {
            report.pass("Store", format_args!("it opens, with its data in {}", folder.display()));
            if let Err(error) = Sender::new(store, &config.store) {
                report.fail("Webhooks", causes(error), "see docs/store.md");
            }
        }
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
