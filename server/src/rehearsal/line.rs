//! A private telephone line: Twilio's protocol on a loopback socket of its own, with a secret of its own.

use std::net::Ipv4Addr;
use std::sync::Arc;

use earwitness_sip_bridge::twilio::{self, AuthToken, StandIn, StandInCall, StandInError};
use earwitness_sip_bridge::{CallInfo, Direction, Fault, Host, Leg, PublicUrl};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking};
use uuid::Uuid;

use super::RehearsalError;
use crate::server::ServeError;
use crate::sockets;

/// Hands over the one call's leg, or whatever kept it from starting.
struct Handover(mpsc::Sender<Result<Leg, Fault>>);

impl Host for Handover {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        Some(())
    }

    fn accept(&self, leg: Leg, (): ()) {
        _ = self.0.try_send(Ok(leg));
    }

    fn fault(&self, fault: &Fault) {
        _ = self.0.try_send(Err(fault.clone()));
    }
}

/// Both ends of a call. Nothing listens any more once it is connected.
pub(crate) async fn connect(direction: Direction) -> Result<(Leg, StandInCall), RehearsalError> {
    let anywhere = (Ipv4Addr::LOCALHOST, 0).into();
    let refused = |cause| ServeError::Listen(anywhere, cause);
    let listener = TcpListener::bind(anywhere).await.map_err(refused)?;
    let url = format!("http://{}", listener.local_addr().map_err(refused)?);
    let url: PublicUrl = url.parse().map_err(ServeError::from)?;
    let token = AuthToken::new(&Uuid::new_v4().simple().to_string()).expect("a UUID is not empty");

    let ((handover, mut legs), mut listening) = (mpsc::channel(1), JoinSet::new());
    let routes = twilio::router(twilio::Config::new(token.clone(), url.clone()), Arc::new(Handover(handover)));
    listening.spawn(sockets::serve(listener, routes));
    // It reads the system's certificates, which would hold up other calls' audio.
    let stand_in = spawn_blocking(move || StandIn::new(url.http(twilio::VOICE_PATH), token, None)).await??;
    let phone = stand_in.dial(&CallInfo { direction, ..StandIn::new_call() }).await?;
    let leg = legs.recv().await.ok_or(StandInError::NoStream)?.map_err(StandInError::from)?;
    Ok((leg, phone))
}
