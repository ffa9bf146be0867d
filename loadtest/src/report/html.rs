//! The report as one page, with no script and nothing to fetch.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::plot::chart;
use super::{Report, Status, Summary};
use crate::run::Sample;

impl Report {
    pub fn html(&self) -> String {
        let budget = self.budget.p95_ms();
        let by_size = |figure: fn(&Summary) -> Option<f64>| {
            let points = self.runs.iter().filter_map(|run| Some((run.at_once? as f64, figure(run)?)));
            let mut points: Vec<_> = points.collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            points
        };
        let replies = [("p50", by_size(|run| run.reply_ms.p50)), ("p95", by_size(|run| run.reply_ms.p95))];
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Load test: " (self.status.words()) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        h1 { "Load test of " (self.target) }
                        p { (self.started_at.strftime("%F %R UTC")) ". " (self.about) }
                    }
                    @if let Some(conclusion) = self.conclusion() {
                        h2 class=(class(self.status)) { (conclusion) }
                        div.plots { (chart("Reply, ms", "calls at once", &replies, Some(budget))) }
                    }
                    @for run in &self.runs { (section(run, budget)) }
                }
            }
        };
        page.into_string()
    }
}

fn class(status: Status) -> &'static str {
    if status == Status::Passed { "passed" } else { "missed" }
}

fn section(run: &Summary, budget: f64) -> Markup {
    let each = |figure: fn(&Sample) -> Option<f64>| -> Vec<_> {
        run.timeline.iter().filter_map(|sample| Some((sample.seconds, figure(sample)?))).collect()
    };
    let cores = |cpu_seconds| -> Vec<_> {
        each(cpu_seconds).windows(2).map(|it| (it[1].0, (it[1].1 - it[0].1) / (it[1].0 - it[0].0))).collect()
    };
    let replies = [("p50", each(|it| it.reply_p50_ms)), ("p95", each(|it| it.reply_p95_ms))];
    let cpu =
        [("server", cores(|it| Some(it.server?.cpu_seconds))), ("generator", cores(|it| it.generator_cpu_seconds))];
    let held = [("sockets", each(|it| Some(it.server?.sockets as f64))), ("tasks", each(|it| it.server_tasks))];
    let alone = |title, figure| chart(title, "seconds", &[("", each(figure))], None);
    html! {
        h2 class=(class(run.status)) { (run.title()) }
        @if !run.misses.is_empty() { ul.missed { @for miss in &run.misses { li { (miss) } } } }
        table { @for (name, value) in run.rows() { tr { th { (name) } td { (value) } } } }
        @if !run.notes.is_empty() { ul.notes { @for note in &run.notes { li { (note) } } } }
        div.plots {
            (chart("Reply, ms", "percentile", &[("", run.reply_curve.clone())], Some(budget)))
            (chart("Reply in each second, ms", "seconds", &replies, Some(budget)))
            (alone("Live calls", |it| Some(it.live_calls as f64)))
            (alone("The generator's latest frame, ms late", |it| Some(it.late_ms)))
            (chart("CPU, cores", "seconds", &cpu, None))
            (alone("The server's memory, MiB", |it| Some(it.server?.memory_mib)))
            (chart("What the server holds", "seconds", &held, None))
        }
    }
}
