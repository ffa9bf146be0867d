//! Calls through LiveKit. `livekit_live` holds the same calls through the real servers: see docs/livekit.md.

mod baresip;
mod booking;
mod gateway;
mod legs;
mod router;
mod stand_in;

macro_rules! on_both {
    ($($module:ident::$name:ident),* $(,)?) => {
        $(#[tokio::test(flavor = "multi_thread")]
        async fn $name() {
            $module::$name(gateway::Gateway::stand_in().await).await;
        })*

        mod livekit_live {
            use earwitness_sip_bridge::Direction;

            use super::gateway::Gateway;

            $(#[tokio::test(flavor = "multi_thread")]
            async fn $name() {
                let Some(gateway) = Gateway::live().await else { return };
                super::$module::$name(gateway).await;
            })*

            #[tokio::test(flavor = "multi_thread")]
            async fn a_booking_is_made_each_way_on_a_clean_network() {
                for direction in [Direction::Inbound, Direction::Outbound] {
                    let Some(gateway) = Gateway::live().await else { return };
                    super::booking::book(gateway, direction).await;
                }
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn a_call_outlives_a_break_in_its_audio_path() {
                let Some(gateway) = Gateway::live().await else { return };
                super::legs::a_call_outlives_a_break_in_its_audio_path(gateway).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn audio_can_go_through_the_turn_server() {
                let Some(mut gateway) = Gateway::live().await else { return };
                gateway.settings.relay_only = true;
                super::legs::Rig::start(&gateway).await.call_in(&gateway).await.converse().await;
            }
        }
    };
}

on_both! {
    booking::a_booking_survives_loss_and_jitter_on_a_call_that_comes_in,
    booking::a_booking_survives_loss_and_jitter_on_a_call_that_goes_out,
    legs::a_call_comes_in_and_its_goodbye_is_heard_whole,
    legs::a_call_goes_out_and_has_no_leg_until_it_is_answered,
    legs::a_call_that_is_not_answered_says_why_and_stops_ringing,
    legs::a_full_server_refuses_a_call,
    legs::a_call_left_behind_can_be_ended_by_its_id,
    legs::a_transfer_hands_the_call_over_or_leaves_it_up,
    legs::a_call_outlives_its_signal_connection,
    legs::a_second_set_up_changes_no_id_and_the_checks_pass,
}
