//! What every carrier must do. Each check is run once for each carrier.

mod dialling;
mod streams;

macro_rules! conformance {
    ($($module:ident: [$($check:ident,)*],)*) => {
        conformance!(@each [twilio telnyx plivo wavix sinch] [$($($module::$check)*)*]);
    };
    (@each [$($carrier:ident)*] $checks:tt) => {
        $(mod $carrier { conformance!(@tests $carrier $checks); })*
    };
    (@tests $carrier:ident [$($module:ident::$check:ident)*]) => {
        $(#[tokio::test]
        async fn $check() {
            let check = super::$module::$check(stringify!($carrier));
            tokio::time::timeout(std::time::Duration::from_secs(600), check).await.unwrap();
        })*
    };
}

conformance! {
    streams: [
        an_incoming_call_is_announced_and_carries_speech_both_ways,
        webhooks_and_streams_without_the_credential_are_refused,
        a_full_server_turns_calls_away,
        a_mark_comes_back_only_after_its_audio_was_heard,
        a_clear_silences_the_line_and_settles_its_marks,
        the_phone_leg_ends_when_we_hang_up_or_drop_the_leg,
        the_far_end_hanging_up_is_no_fault,
        five_minutes_of_hold_without_media_do_not_end_the_call,
        a_dead_socket_is_noticed_and_the_phone_leg_is_ended,
        keys_pass_both_ways_or_are_unsupported,
        a_transfer_follows_the_last_words_or_is_unsupported,
    ],
    dialling: [
        a_placed_call_carries_speech_however_its_callbacks_and_reply_come,
        a_ringing_phone_gets_no_leg_and_can_be_cancelled,
        calls_that_are_not_answered_end_with_their_reason,
        a_failed_create_is_never_repeated_and_says_whether_it_may_have_rung,
        a_call_can_be_hung_up_by_its_id_after_a_restart,
        a_machine_is_reported_where_the_carrier_detects_it,
        wrong_credentials_are_found_without_ringing_anyone,
    ],
}
