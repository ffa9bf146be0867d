//! The checks of a set-up that both `earwitness doctor` and a running server make. Every failure comes with a fix.

mod carriers;
mod outside;
mod report;

pub(crate) use carriers::{GUIDE, check_accounts, warn_of_no_carrier};
pub(crate) use outside::Outside;
pub(crate) use report::{Finding, Grade, Report, causes};

use crate::accounts;
use crate::desk::Desk;

/// Checks the server that `desk` belongs to. No call is placed.
pub(crate) async fn check_running(desk: &Desk) -> Vec<Finding> {
    let (board, mut report) = (&desk.board, Report::new(|_| {}));
    match board.store.health() {
        Ok(()) => report.pass("Store", "the database answers, and the disk has room"),
        Err(why) => report.fail("Store", why, "see the server's log; new calls are refused until this is mended"),
    }
    match board.engines() {
        Some(_) => report.pass("Models", "the recognisers and the voice are loaded"),
        None => report.warn("Models", "they are still loading", "wait; the first start downloads them"),
    }
    if desk.carriers.is_empty() {
        warn_of_no_carrier(&mut report);
    }
    if let Ok(public_url) = accounts::public_url(&board.config) {
        check_accounts(&desk.carriers, &public_url, &board.config, &mut report).await;
    }
    Outside::check(&board.config, &desk.carriers, true, &mut report).await;
    report.findings
}
