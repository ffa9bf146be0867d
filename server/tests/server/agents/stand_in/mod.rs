//! Vendors' servers on loopback. Each refuses what its vendor documents as an error.

pub mod chat;
pub mod duplex;

use axum::Router;
use axum::serve::ListenerExt;
use serde_json::Value;
use tokio::net::TcpListener;

pub const KEY: &str = "test-model-key";

/// Serves `routes` for as long as the test runs, and returns their address.
pub async fn serve(routes: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap()), routes).into_future());
    url
}

fn ensure(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

/// An object with no key but these, which are parted by spaces.
fn only(object: &Value, keys: &str) -> Result<(), String> {
    let mut given = object.as_object().ok_or(format!("{object} is no object"))?.keys();
    given
        .find(|key| !keys.split(' ').any(|known| known == *key))
        .map_or(Ok(()), |key| Err(format!("Unknown parameter: '{key}'")))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
