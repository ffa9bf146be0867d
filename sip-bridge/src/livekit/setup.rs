//! Makes what LiveKit needs to carry a trunk's calls: an inbound trunk, its dispatch rule, and an outbound trunk.
//!
//! Each is named after the room prefix, which is how a second run finds it and brings it up to date.

use std::net::IpAddr;

use livekit_protocol as proto;
use livekit_protocol::{
    sip_dispatch_rule, update_sip_dispatch_rule_request, update_sip_inbound_trunk_request,
    update_sip_outbound_trunk_request,
};

use super::Settings;
use super::settings::Client;
use crate::CarrierError;

/// The networks that Plivo's SIP trunking signals from. Plivo adds to them from time to time.
pub const PLIVO_ADDRESSES: [&str; 14] = [
    "3.120.121.128/26",
    "13.52.9.0/25",
    "13.238.202.192/26",
    "15.207.90.192/31",
    "18.136.1.128/26",
    "18.214.109.128/25",
    "18.215.142.0/26",
    "18.228.70.64/26",
    "54.233.191.0/27",
    "204.89.148.128/26",
    "204.89.149.128/27",
    "204.89.151.128/27",
    "204.89.151.160/27",
    "216.120.187.128/26",
];

/// A SIP user name and password.
#[derive(Clone)]
pub struct Login {
    /// The user name.
    pub username: String,
    /// The password.
    pub password: String,
}

/// How SIP messages travel to the carrier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SipTransport {
    /// LiveKit chooses.
    #[default]
    Auto,
    /// UDP.
    Udp,
    /// TCP.
    Tcp,
    /// TLS.
    Tls,
}

/// A carrier's SIP trunk. Its number is [`Settings::phone_number`].
#[derive(Clone, Default)]
pub struct Trunk {
    /// The IP addresses and networks that may send us calls.
    pub allowed_addresses: Vec<String>,
    /// What the carrier must give to send us calls. With neither this nor any address, no calls come in.
    pub inbound_login: Option<Login>,
    /// The carrier's host for the calls that we place, with a port if need be. Without it, none go out.
    pub outbound_address: Option<String>,
    /// What we give the carrier to place calls.
    pub outbound_login: Option<Login>,
    /// For the calls that we place.
    pub transport: SipTransport,
}

impl Trunk {
    /// Plivo's SIP trunking, with calls coming in from Plivo alone. To place calls too, add the outbound trunk's
    /// termination domain and its login.
    pub fn plivo() -> Self {
        let allowed_addresses = PLIVO_ADDRESSES.map(String::from).into();
        Self { allowed_addresses, transport: SipTransport::Tcp, ..Self::default() }
    }

    fn check(&self) -> Result<(), &'static str> {
        let is_blank = |login: &Login| login.username.is_empty() || login.password.is_empty();
        if !self.allowed_addresses.is_empty() && !is_narrow(&self.allowed_addresses) {
            Err("each allowed address must be an IP address, or a network no wider than /8")
        } else if self.inbound_login.iter().chain(&self.outbound_login).any(is_blank) {
            Err("a SIP login needs both a user name and a password")
        } else if self
            .outbound_address
            .as_ref()
            .is_some_and(|host| host.starts_with("sip:") || host.contains([';', '@', '/', ' ']))
        {
            Err("the outbound address must be a host, with no sip: before it and nothing but a port after it")
        } else if !self.takes_calls() && self.outbound_address.is_none() {
            Err("give the addresses or the login that the carrier calls in with, or its address for calls out")
        } else {
            Ok(())
        }
    }

    fn takes_calls(&self) -> bool {
        !self.allowed_addresses.is_empty() || self.inbound_login.is_some()
    }
}

/// Whether each is an IP address or a network no wider than /8. To LiveKit, an empty list allows everyone.
fn is_narrow(networks: &[String]) -> bool {
    let is_narrow = |network: &String| {
        let (address, bits) = network.split_once('/').unwrap_or((network, "32"));
        let (Ok(address), Ok(bits)) = (address.parse::<IpAddr>(), bits.parse::<u8>()) else { return false };
        (8..=if address.is_ipv4() { 32 } else { 128 }).contains(&bits)
    };
    !networks.is_empty() && networks.iter().all(is_narrow)
}

/// LiveKit's ids for what was made or brought up to date.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TrunkIds {
    /// For calls that come in.
    pub inbound_trunk: Option<String>,
    /// Gives each of those calls a room.
    pub dispatch_rule: Option<String>,
    /// For calls that we place. It is found by its name, so it need not be kept.
    pub outbound_trunk: Option<String>,
}

/// What LiveKit would do with our calls, whoever made its trunks and rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TrunkSurvey {
    /// A dispatch rule puts calls in our rooms.
    pub takes_calls: bool,
    /// Such a rule takes them from any address, with no login.
    pub is_open_to_all: bool,
    /// There is a trunk to dial through.
    pub places_calls: bool,
}

impl Settings {
    /// Reads the trunks and the dispatch rules, and changes nothing.
    pub async fn survey_trunks(&self) -> Result<TrunkSurvey, CarrierError> {
        let client = self.client()?;
        let (inbound, rules, outbound) =
            tokio::try_join!(client.inbound_trunks(), client.dispatch_rules(), client.dialling_trunk())?;
        let leads_here = |rule: &&proto::SipDispatchRuleInfo| {
            matches!(rule.rule.as_ref().and_then(|rule| rule.rule.as_ref()),
                Some(sip_dispatch_rule::Rule::DispatchRuleIndividual(rooms)) if rooms.room_prefix == client.incoming_prefix())
        };
        let is_open = |id: &String| {
            let trunk = inbound.iter().find(|trunk| trunk.sip_trunk_id == *id);
            trunk.is_some_and(|trunk| trunk.auth_username.is_empty() && !is_narrow(&trunk.allowed_addresses))
        };
        let ours: Vec<_> = rules.iter().filter(leads_here).collect();
        Ok(TrunkSurvey {
            takes_calls: !ours.is_empty(),
            is_open_to_all: ours.iter().any(|rule| rule.trunk_ids.is_empty() || rule.trunk_ids.iter().any(is_open)),
            places_calls: outbound.is_some(),
        })
    }

    /// Makes the trunks and the dispatch rule for `trunk`, or replaces those of an earlier run. A direction that
    /// `trunk` leaves out is left as it is, and so is anything with another name.
    pub async fn set_up(&self, trunk: &Trunk) -> Result<TrunkIds, CarrierError> {
        let invalid = |why: &str| CarrierError::Invalid(why.into());
        let client = self.client()?;
        let number = client.phone_number.clone().ok_or_else(|| invalid("set EARWITNESS_LIVEKIT_PHONE_NUMBER"))?;
        trunk.check().map_err(invalid)?;
        let mut ids = TrunkIds::default();
        if trunk.takes_calls() {
            let id = client.put_inbound_trunk(trunk, &number).await?;
            ids.dispatch_rule = Some(client.put_dispatch_rule(&id).await?);
            ids.inbound_trunk = Some(id);
        }
        if let Some(address) = &trunk.outbound_address {
            ids.outbound_trunk = Some(client.put_outbound_trunk(trunk, address, &number).await?);
        }
        Ok(ids)
    }
}

impl Client {
    async fn inbound_trunks(&self) -> Result<Vec<proto::SipInboundTrunkInfo>, CarrierError> {
        Ok(self.api.ask::<proto::ListSipInboundTrunkResponse>("SIP/ListSIPInboundTrunk", ()).await?.items)
    }

    async fn dispatch_rules(&self) -> Result<Vec<proto::SipDispatchRuleInfo>, CarrierError> {
        Ok(self.api.ask::<proto::ListSipDispatchRuleResponse>("SIP/ListSIPDispatchRule", ()).await?.items)
    }

    async fn outbound_trunks(&self) -> Result<Vec<proto::SipOutboundTrunkInfo>, CarrierError> {
        Ok(self.api.ask::<proto::ListSipOutboundTrunkResponse>("SIP/ListSIPOutboundTrunk", ()).await?.items)
    }

    /// The one that the settings name, or else the one that we made.
    pub(super) async fn dialling_trunk(&self) -> Result<Option<proto::SipOutboundTrunkInfo>, CarrierError> {
        let is_chosen = |trunk: &proto::SipOutboundTrunkInfo| {
            self.outbound_trunk.as_ref().map_or(trunk.name == self.prefix, |id| trunk.sip_trunk_id == *id)
        };
        Ok(self.outbound_trunks().await?.into_iter().find(is_chosen))
    }

    pub(super) async fn our_outbound_trunk(&self) -> Result<Option<String>, CarrierError> {
        let ours = self.outbound_trunks().await?.into_iter().find(|trunk| trunk.name == self.prefix);
        Ok(ours.map(|trunk| trunk.sip_trunk_id))
    }

    async fn put_inbound_trunk(&self, trunk: &Trunk, number: &str) -> Result<String, CarrierError> {
        let (auth_username, auth_password) = login_fields(trunk.inbound_login.as_ref());
        let wanted = proto::SipInboundTrunkInfo {
            name: self.prefix.clone(),
            numbers: vec![number.into()],
            allowed_addresses: trunk.allowed_addresses.clone(),
            auth_username,
            auth_password,
            ..Default::default()
        };
        let old = self.inbound_trunks().await?.into_iter().find(|old| old.name == self.prefix);
        let made: proto::SipInboundTrunkInfo = match old {
            Some(old) => {
                let action = Some(update_sip_inbound_trunk_request::Action::Replace(wanted));
                let request = proto::UpdateSipInboundTrunkRequest { sip_trunk_id: old.sip_trunk_id, action };
                self.api.ask("SIP/UpdateSIPInboundTrunk", request).await?
            }
            None => {
                let request = proto::CreateSipInboundTrunkRequest { trunk: Some(wanted) };
                self.api.ask("SIP/CreateSIPInboundTrunk", request).await?
            }
        };
        Ok(made.sip_trunk_id)
    }

    /// A rule that named no trunk would take calls from anywhere.
    async fn put_dispatch_rule(&self, trunk_id: &str) -> Result<String, CarrierError> {
        let rooms = proto::SipDispatchRuleIndividual { room_prefix: self.incoming_prefix(), ..Default::default() };
        let wanted = proto::SipDispatchRuleInfo {
            name: self.prefix.clone(),
            trunk_ids: vec![trunk_id.into()],
            rule: Some(proto::SipDispatchRule { rule: Some(sip_dispatch_rule::Rule::DispatchRuleIndividual(rooms)) }),
            ..Default::default()
        };
        let old = self.dispatch_rules().await?.into_iter().find(|old| old.name == self.prefix);
        let made: proto::SipDispatchRuleInfo = match old {
            Some(proto::SipDispatchRuleInfo { sip_dispatch_rule_id, .. }) => {
                let action = Some(update_sip_dispatch_rule_request::Action::Replace(wanted));
                let request = proto::UpdateSipDispatchRuleRequest { sip_dispatch_rule_id, action };
                self.api.ask("SIP/UpdateSIPDispatchRule", request).await?
            }
            None => {
                let request = proto::CreateSipDispatchRuleRequest { dispatch_rule: Some(wanted), ..Default::default() };
                self.api.ask("SIP/CreateSIPDispatchRule", request).await?
            }
        };
        Ok(made.sip_dispatch_rule_id)
    }

    async fn put_outbound_trunk(&self, trunk: &Trunk, address: &str, number: &str) -> Result<String, CarrierError> {
        let (auth_username, auth_password) = login_fields(trunk.outbound_login.as_ref());
        let transport = match trunk.transport {
            SipTransport::Auto => proto::SipTransport::Auto,
            SipTransport::Udp => proto::SipTransport::Udp,
            SipTransport::Tcp => proto::SipTransport::Tcp,
            SipTransport::Tls => proto::SipTransport::Tls,
        };
        let wanted = proto::SipOutboundTrunkInfo {
            name: self.prefix.clone(),
            address: address.into(),
            transport: transport.into(),
            numbers: vec![number.into()],
            auth_username,
            auth_password,
            ..Default::default()
        };
        let made: proto::SipOutboundTrunkInfo = match self.our_outbound_trunk().await? {
            Some(sip_trunk_id) => {
                let action = Some(update_sip_outbound_trunk_request::Action::Replace(wanted));
                let request = proto::UpdateSipOutboundTrunkRequest { sip_trunk_id, action };
                self.api.ask("SIP/UpdateSIPOutboundTrunk", request).await?
            }
            None => {
                let request = proto::CreateSipOutboundTrunkRequest { trunk: Some(wanted) };
                self.api.ask("SIP/CreateSIPOutboundTrunk", request).await?
            }
        };
        Ok(made.sip_trunk_id)
    }
}

fn login_fields(login: Option<&Login>) -> (String, String) {
    login.map(|login| (login.username.clone(), login.password.clone())).unwrap_or_default()
}
