//! One call: rings the server, says each turn once the agent has finished, and times the replies.

use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::G711;
use earwitness_simulator::{BadLine, Impairments};
use earwitness_sip_bridge::CallInfo;
use earwitness_sip_bridge::twilio::{Invitation, StandIn};
use tokio::time::{Instant, sleep, timeout};

use super::tally::{Reply, Sent};
use super::{Ending, Run};
use crate::line::{End, Line};
use crate::script::{Script, Turn};
use crate::sound::{Frame, SILENCE};

/// The far end takes the agent's turn to be over after this much quiet.
const TURN_GAP: Duration = Duration::from_millis(800);
/// A greeting is awaited for this long, as some servers wait to be spoken to.
const AWAIT_GREETING: Duration = Duration::from_secs(3);
/// A turn with no reply by now is unanswered. The agent asks whether anyone is there a second later.
pub(crate) const GIVE_UP: Duration = Duration::from_secs(6);
/// The far end waits no longer for the agent to stop talking, or to leave a call that leads nowhere.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
/// Longer than the server waits for a dead socket.
const FROZEN: Duration = Duration::from_secs(15);

/// Makes the run's call number `serial`, which was due at `due`. False if the server did not take it.
pub(super) async fn place(run: &Run, serial: u64, script: &Arc<Script>, due: Instant) -> bool {
    // Fictional numbers again, and many, so that a request not to be called spoils few of them.
    let from = format!("+1{}55501{:02}", 401 + serial / 100 % 10, serial % 100);
    let info = CallInfo { from, to: script.to.clone(), ..StandIn::new_call() };
    let (ending, sound) = run.load.endings.of(serial);
    run.tally().calls.offered += 1;
    let (line, invitation) = match connect(run, &info, serial, ending).await {
        Ok(Some(connected)) => connected,
        Ok(None) => return ending == Ending::NoStream,
        Err(error) => {
            run.fail_to_connect(format!("{error:#}"));
            return false;
        }
    };
    run.tally().connect(due.elapsed());
    let mut call = Call { run, line, turns_left: script.turns.iter().filter(|turn| turn.is_answered).count() };
    let end = call.play(&info, &invitation, script, ending, sound).await;
    if matches!(end, Ok(()) | Err(End::Interrupted)) && ending != Ending::Cut {
        _ = call.line.stop().await;
    }
    let is_whole = ending == Ending::Finish && matches!(end, Ok(()) | Err(End::HungUp));
    let mut tally = run.tally();
    match end {
        Err(End::Dropped(why)) if !matches!(ending, Ending::Freeze | Ending::Garbage | Ending::NoStart) => {
            tally.lose(why)
        }
        Err(End::HungUp) if is_whole && call.turns_left > 0 => tally.calls.hung_up_early += 1,
        _ => {}
    }
    tally.disconnect(call.line.position(), call.line.speaker.underruns);
    if ending != Ending::NoStart {
        tally.sent.push(Sent { sid: info.sid, script: script.clone(), is_whole });
    }
    true
}

async fn connect(
    run: &Run,
    info: &CallInfo,
    serial: u64,
    ending: Ending,
) -> anyhow::Result<Option<(Line, Invitation)>> {
    let load = &run.load;
    let Some(invitation) = load.target.ring(info).await? else {
        run.tally().calls.refused += 1;
        return Ok(None);
    };
    if ending == Ending::NoStream {
        return Ok(None);
    }
    let is_bad = load.impairments != Impairments::default();
    let damage =
        is_bad.then(|| BadLine::new(load.impairments, G711::RATE, load.seed.wrapping_add(serial))).transpose()?;
    let line = Line::new(load.target.connect(&invitation).await?, &load.target.account_sid, &info.sid, damage);
    Ok(Some((line, invitation)))
}

struct Call<'a> {
    run: &'a Run,
    line: Line,
    /// The script's turns that have yet to get their reply.
    turns_left: usize,
}

impl Call<'_> {
    async fn play(
        &mut self,
        info: &CallInfo,
        invitation: &Invitation,
        script: &Script,
        ending: Ending,
        sound: &[Frame],
    ) -> Result<(), End> {
        if ending == Ending::NoStart {
            return self.await_close().await;
        }
        self.line.start(invitation).await?;
        if let Some(greeted) = self.await_sound(Duration::ZERO, AWAIT_GREETING).await? {
            self.run.tally().greetings.record(greeted);
        }
        let (first, rest) = script.turns.split_first().expect("a script has a turn");
        if ending == Ending::BargeIn {
            return self.say(&first.phrase.frames).await;
        }
        self.await_quiet().await?;
        if !sound.is_empty() {
            self.say(sound).await?;
            return self.idle(LONGEST_WAIT).await;
        }
        self.exchange(first).await?;
        match ending {
            Ending::Finish => self.finish(rest).await,
            Ending::HangUp => self.say(&first.phrase.frames[..first.phrase.frames.len() / 2]).await,
            Ending::Cut => Ok(()),
            Ending::Freeze => {
                sleep(FROZEN).await;
                self.await_close().await
            }
            Ending::Garbage => {
                self.line.send("{\"event\":".into()).await?;
                self.await_close().await
            }
            Ending::Cancel => {
                let target = &self.run.load.target;
                tokio::select! {
                    Err(error) = target.cancel(info) => Err(End::Dropped(format!("cannot cancel: {error:#}"))),
                    idle = self.idle(LONGEST_WAIT) => idle,
                }
            }
            _ => self.idle(LONGEST_WAIT).await,
        }
    }

    async fn finish(&mut self, turns: &[Turn]) -> Result<(), End> {
        let Some(length) = self.run.load.call_length else {
            for turn in turns {
                self.exchange(turn).await?;
            }
            return self.idle(TURN_GAP).await;
        };
        for turn in turns.iter().cycle() {
            if self.line.position() >= length {
                break;
            }
            self.turns_left += 1;
            self.exchange(turn).await?;
        }
        Ok(())
    }

    /// Says one turn, and hears the reply out.
    async fn exchange(&mut self, turn: &Turn) -> Result<(), End> {
        let began = self.line.position();
        self.say(&turn.phrase.frames).await?;
        if !turn.is_answered {
            return Ok(());
        }
        let ended = self.line.position();
        let cut_in = self.line.speaker.first_sound(began).is_some_and(|sound| sound < ended);
        let sound = self.await_sound(ended, GIVE_UP).await?;
        self.turns_left -= 1;
        self.run.tally().reply(match sound {
            _ if cut_in => Reply::CutIn,
            Some(sound) => Reply::After(sound - ended),
            None => Reply::Never,
        });
        self.await_quiet().await
    }

    async fn await_sound(&mut self, from: Duration, patience: Duration) -> Result<Option<Duration>, End> {
        loop {
            // Audio that is still to play may yet be cleared.
            let sound = self.line.speaker.first_sound(from).filter(|sound| *sound <= self.line.position());
            if sound.is_some() || self.line.position() >= from + patience {
                return Ok(sound);
            }
            self.say(&[SILENCE]).await?;
        }
    }

    async fn await_quiet(&mut self) -> Result<(), End> {
        let latest = self.line.position() + LONGEST_WAIT;
        while self.line.position() < latest.min(self.line.speaker.last_sound() + TURN_GAP) {
            self.say(&[SILENCE]).await?;
        }
        Ok(())
    }

    async fn idle(&mut self, length: Duration) -> Result<(), End> {
        let until = self.line.position() + length;
        while self.line.position() < until {
            self.say(&[SILENCE]).await?;
        }
        Ok(())
    }

    async fn await_close(&mut self) -> Result<(), End> {
        timeout(LONGEST_WAIT, self.line.closed()).await.map_or(Ok(()), Err)
    }

    async fn say(&mut self, frames: &[Frame]) -> Result<(), End> {
        for frame in frames {
            if self.run.load.is_interrupted() {
                return Err(End::Interrupted);
            }
            let late = self.line.tick(frame).await?;
            self.run.tally().frame(late);
        }
        Ok(())
    }
}
