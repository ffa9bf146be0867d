//! Opening and migrating.

use std::os::unix::fs::PermissionsExt;

use earwitness_store::{Settings, Store, StoreError, api_token};
use futures_util::future::join_all;

use crate::support::*;

on_both!(a_database_from_a_later_release_is_refused, only_the_owner_can_read_the_data_folder);

#[tokio::test]
async fn many_can_open_a_new_database_at_once() {
    for database_url in [None, Some(POSTGRES.new_database())] {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings { database_url, min_free_mb: 0, ..Settings::default() };
        let stores = join_all((0..6).map(|_| Store::open(folder.path(), &settings))).await;
        let id = stores[0].as_ref().unwrap().create(call_to(NUMBER), &LIMITS).await.unwrap().call.id;
        for store in stores {
            assert_eq!(store.unwrap().get(&id).await.unwrap().to, NUMBER);
        }
    }
}

async fn a_database_from_a_later_release_is_refused(rig: Rig) {
    rig.sql("INSERT INTO migrations (version) VALUES (99)").await;
    let error = Store::open(rig.folder.path(), &rig.settings).await.unwrap_err();
    assert_eq!(error.to_string(), "the database has version 99, and this release reads up to 2; upgrade Earwitness");
}

async fn only_the_owner_can_read_the_data_folder(rig: Rig) {
    rig.carry(log(&BOOKED)).await;
    assert_eq!(api_token(rig.folder.path()).unwrap(), api_token(rig.folder.path()).unwrap());
    let (mut paths, mut seen) = (entries(rig.folder.path()), 0);
    while let Some(path) = paths.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        paths.extend(entries(&path));
        seen += 1;
    }
    assert!(seen >= 15, "{seen}");
}

#[tokio::test]
async fn wrong_settings_are_named_and_secrets_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let database = Settings { database_url: Some("mysql://me:hunter2@127.0.0.1/calls".into()), ..Settings::default() };
    let bucket = Settings { recordings_url: Some("/var/recordings".into()), ..Settings::default() };
    let option = Settings {
        recordings_url: Some("s3://calls".into()),
        s3: [("key".into(), "hunter2".into())].into(),
        ..Settings::default()
    };
    for (settings, named) in [(database, "postgres://"), (bucket, "s3://BUCKET"), (option, "s3.key")] {
        let Err(StoreError::Invalid(message)) = Store::open(folder.path(), &settings).await else { panic!("{named}") };
        assert!(message.contains(named) && !format!("{message} {settings:?}").contains("hunter2"), "{message}");
    }
}
