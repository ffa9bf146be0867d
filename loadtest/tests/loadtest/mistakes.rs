//! Mistakes are named before any call is made.

use tokio::net::TcpListener;

use crate::support::{finish, replay};

#[tokio::test]
async fn each_mistake_gets_exit_code_1_and_its_cause() {
    let unused = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", unused.local_addr().unwrap());
    let empty = tempfile::tempdir().unwrap();
    let (folder, unwritable) = (empty.path().to_str().unwrap(), empty.path().join("no/report.html"));
    for (args, cause) in [
        (&["--calls=0"][..], "--calls"),
        (&["--rate=2"], "needs a --duration"),
        (&["--rate=NaN", "--total=1"], "--rate must be"),
        (&["--loss=2"], "from 0 to 1"),
        (&["--duration=90"], "unit"),
        (&["--endings=cancel", "--api-token="], "EARWITNESS_API_TOKEN"),
        (&[folder], "holds no saved call"),
        (&["--html", unwritable.to_str().unwrap()], "cannot write"),
    ] {
        let outcome = finish(replay(&address).args(args)).await;
        assert!(outcome.code == 1 && outcome.stderr.contains(cause), "{args:?}: {}", outcome.stderr);
    }
}
