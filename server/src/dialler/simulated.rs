//! A call to `sim:<scenario>`. It needs no carrier and no public address.

use earwitness_call::EventKind;
use earwitness_media_core::G711;
use earwitness_simulator::{AgentKind, Impairments, Play};
use earwitness_sip_bridge::Leg;
use earwitness_store::Live;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use super::attempt::{Attempt, Missed};
use super::persist;
use crate::desk::Simulation;
use crate::job::Job;
use crate::rehearsal::{Rehearsal, Stage};

impl Attempt {
    /// Rings `sim:owner`.
    pub async fn simulate_owner(&self) -> Result<Leg, Missed> {
        let board = &self.dialler.desk.board;
        persist(|| board.node.set_route(&self.call.id, "simulator", None)).await.map_err(Missed::failed)?;
        let engines = board.engines().ok_or_else(|| Missed::failed(anyhow::anyhow!("the models are not loaded")))?;
        let stage = self.dialler.stage.get_or_try_init(|| Stage::around(engines.clone(), &board.config));
        let stage = stage.await.map_err(Missed::failed)?;
        crate::owner::ring_simulated(&self.call, board, &stage.callee_voice).await.map_err(Missed::failed)
    }

    /// Rings the simulated callee. A call in text is over at once, and so has no line.
    pub async fn simulate(&self, scenario: &str) -> Result<Option<(Leg, Job)>, Missed> {
        let (board, id) = (&self.dialler.desk.board, &self.call.id);
        let Simulation(scenario) = Simulation::new(scenario, Some(self.call.contract.clone()), board.config.today())
            .map_err(Missed::failed)?;
        let seed = self.options.seed.map_or(scenario.seed, u64::from);
        persist(|| board.node.set_route(id, "simulator", None)).await.map_err(Missed::failed)?;

        let Some(engines) = board.engines().filter(|_| self.options.audio == Some(true)) else {
            let call_id = id.clone();
            let play = move || AgentKind::BuiltIn.play(&Play { call_id, ..Play::new(&scenario, seed) });
            let events = spawn_blocking(play).await.map_err(Missed::failed)?.map_err(Missed::failed)?.events;
            let (log, _) = board.node.begin(Live::Claimed(id.clone()), G711::RATE, false);
            for event in events {
                // Reply times on a virtual clock are not measurements.
                if !matches!(event.kind, EventKind::Trace { .. }) {
                    board.metrics.observe(&event.kind);
                }
                log.append(event.into());
            }
            board.save(id.as_str().into(), log).await;
            return Ok(None);
        };
        let stage = self.dialler.stage.get_or_try_init(|| Stage::around(engines.clone(), &board.config));
        let rehearsal = Rehearsal { scenario: &scenario, seed, line: Impairments::default() };
        let stage = stage.await.map_err(Missed::failed)?;
        // The callee runs on by itself, until either side hangs up.
        let (leg, job, _callee) = rehearsal.ring(stage, watch::Sender::default()).await.map_err(Missed::failed)?;
        Ok(Some((leg, job)))
    }
}
