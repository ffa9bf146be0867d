//! Takes connections, and has the calls' frames noticed in batches.
//!
//! Waking a sleeping core, whose caches have gone cold, costs several times the work of one frame. So the sockets are
//! watched by a thread that rests between two looks while many calls are up, and all the frames that came meanwhile
//! share one waking. Timers, inference and writes do not wait for it.

use std::future::pending;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Handle};
use url::Url;

/// The longest that incoming bytes wait. It is less than a frame.
const REST: Duration = Duration::from_millis(10);
/// With fewer calls than this there is little to share, and replies and the API are better off without the wait.
const MANY: usize = 12;

static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Counts a call for as long as it is kept.
pub(crate) struct Counted(());

impl Counted {
    pub fn call() -> Self {
        CALLS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, Relaxed);
    }
}

fn rest() {
    if CALLS.load(Relaxed) >= MANY {
        thread::sleep(REST);
    }
}

/// It lasts as long as the process, as calls outlive the server that took them.
static WATCHER: LazyLock<io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_io().on_thread_park(rest).build()?;
    let handle = runtime.handle().clone();
    thread::Builder::new().name("sockets".into()).spawn(move || runtime.block_on(pending::<()>()))?;
    Ok(handle)
});

/// How this machine reaches a listener at `address`.
pub(crate) fn local_url(mut address: SocketAddr) -> Url {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{}", SocketAddr::new(address.ip(), address.port())).parse().expect("an address makes a URL")
}

pub(crate) async fn serve(listener: TcpListener, routes: Router) {
    _ = axum::serve(Batched(listener), routes).await;
}

struct Batched(TcpListener);

impl Listener for Batched {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        loop {
            let (socket, address) = Listener::accept(&mut self.0).await;
            match watched(socket) {
                Ok(socket) => return (socket, address),
                Err(error) => tracing::warn!("cannot take a connection: {error}"),
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

fn watched(socket: TcpStream) -> io::Result<TcpStream> {
    // Nagle's algorithm would hold a reply's first audio for up to 40 ms.
    socket.set_nodelay(true)?;
    let socket = socket.into_std()?;
    let _watcher = WATCHER.as_ref().map_err(io::Error::other)?.enter();
    TcpStream::from_std(socket)
}
