//! Line charts, as inline SVG.

use maud::{Markup, html};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 220.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 38.0;
/// A series this short has its points marked.
const FEW: usize = 40;

pub(super) type Series = (&'static str, Vec<(f64, f64)>);

/// An axis from zero to a round number.
struct Axis {
    step: f64,
    steps: u32,
}

impl Axis {
    fn holding(values: impl Iterator<Item = f64>) -> Self {
        let most = values.fold(0.01, f64::max);
        let power = 10f64.powf((most / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|it| most / it <= 6.0).unwrap_or(10.0 * power);
        Self { step, steps: (most / step).ceil() as u32 }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        ((from + (to - from) * value / (self.step * f64::from(self.steps))) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|index| (f64::from(index) * self.step * 1000.0).round() / 1000.0)
    }
}

/// Nothing, if no series has a point. `budget` is drawn as a dashed line.
pub(super) fn chart(title: &str, across: &str, series: &[Series], budget: Option<f64>) -> Markup {
    let points = || series.iter().flat_map(|(_, points)| points);
    let (xs, ys) = (Axis::holding(points().map(|it| it.0)), Axis::holding(points().map(|it| it.1).chain(budget)));
    let (x, y) = (|value| xs.place(value, LEFT, RIGHT), |value| ys.place(value, BOTTOM, TOP));
    let drawn = || series.iter().enumerate().filter(|(_, (_, points))| !points.is_empty());
    html! {
        @if points().next().is_some() {
            figure {
                figcaption {
                    b { (title) }
                    @for (index, (name, _)) in drawn().filter(|_| series.len() > 1) { span class={ "s" (index) } { (name) } }
                    @if budget.is_some() { span.budget { "budget" } }
                }
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(title) {
                    @for tick in ys.ticks() {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(y(tick)) y2=(y(tick)) {}
                        text x=(LEFT - 6.0) y=(y(tick) + 4.0) text-anchor="end" { (tick) }
                    }
                    @for tick in xs.ticks() { text x=(x(tick)) y=(BOTTOM + 16.0) text-anchor="middle" { (tick) } }
                    text x=(LEFT.midpoint(RIGHT)) y=(HEIGHT - 4.0) text-anchor="middle" { (across) }
                    @if let Some(budget) = budget { line.budget x1=(LEFT) x2=(RIGHT) y1=(y(budget)) y2=(y(budget)) {} }
                    @for (index, (_, points)) in drawn() {
                        g class={ "s" (index) } {
                            polyline points={ @for point in points { (x(point.0)) "," (y(point.1)) " " } } {}
                            @for point in points.iter().filter(|_| points.len() <= FEW) {
                                circle cx=(x(point.0)) cy=(y(point.1)) r="2" {}
                            }
                        }
                    }
                }
            }
        }
    }
}
