//! Links and sessions.

use std::time::Duration;

use earwitness_store::Scope;
use futures_util::future::join_all;

use crate::support::*;

on_both!(a_link_opens_one_session_on_any_node, nothing_outlives_its_time_or_its_token);

const ORIGIN: &str = "https://calls.example.com";

async fn a_link_opens_one_session_on_any_node(rig: Rig) {
    let nodes = [rig.store.sign_ins("pepper"), rig.open(|_| {}).await.sign_ins("pepper")];
    let link = nodes[0].link(None, LEASE).await.unwrap().secret;
    assert_eq!(nodes[0].session(&link).await.unwrap(), None, "a link is no session");
    let race = join_all(nodes.iter().cycle().take(6).map(|node| node.redeem(&link, ORIGIN, LEASE))).await;
    let sessions: Vec<_> = race.into_iter().filter_map(Result::unwrap).collect();
    let [session] = &sessions[..] else { panic!("{} sessions", sessions.len()) };

    assert_eq!(nodes[1].session(&session.secret).await.unwrap().unwrap().origin, ORIGIN);
    assert!(!rig.sql("SELECT * FROM sign_ins").await.contains(&session.secret));
    assert!(nodes[0].redeem(&session.secret, ORIGIN, LEASE).await.unwrap().is_none(), "a session is no link");
    assert_eq!(rig.store.sign_ins("other").session(&session.secret).await.unwrap(), None);
    nodes[0].end(&session.secret).await.unwrap();
    assert_eq!(nodes[1].session(&session.secret).await.unwrap(), None);
}

async fn nothing_outlives_its_time_or_its_token(rig: Rig) {
    let (sign_ins, token) = (rig.store.sign_ins(""), rig.store.create_token("a", Scope::Full).await.unwrap().0);
    let open = async |link, session| {
        let link = sign_ins.link(Some(&token.id), link).await.unwrap().secret;
        Some(sign_ins.redeem(&link, ORIGIN, session).await.unwrap()?.secret)
    };
    assert_eq!(open(Duration::ZERO, LEASE).await, None);
    assert_eq!(sign_ins.session(&open(LEASE, Duration::ZERO).await.unwrap()).await.unwrap(), None);
    let session = open(LEASE, LEASE).await.unwrap();
    assert!(sign_ins.session(&session).await.unwrap().is_some());
    rig.store.revoke_token(&token.id).await.unwrap();
    assert_eq!((sign_ins.session(&session).await.unwrap(), open(LEASE, LEASE).await), (None, None));
}
