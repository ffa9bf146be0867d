//! Serves the vendors' stand-ins on loopback, and prints their address. Each line of input makes the next request busy.

use earwitness_engines::stand_in::{Fault, StandIn};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let stand_in = StandIn::start().await?;
    println!("{}", stand_in.url());
    for line in std::io::stdin().lines() {
        stand_in.fail(Fault::Busy(line?.trim().parse().map_err(std::io::Error::other)?));
        println!("busy");
    }
    Ok(())
}
