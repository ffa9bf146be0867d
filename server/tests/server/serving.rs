//! `earwitness serve` as a process, with the real models.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use earwitness_sip_bridge::twilio::StandInApi;

use crate::client::Api;
use crate::command::Shell;
use crate::support::{ACCOUNT_SID, API_TOKEN, AUTH_TOKEN, CONTRACT, OUR_NUMBER};

/// A server that is ready. It gets SIGKILL when it is dropped.
pub struct Serving {
    child: Child,
    pub webhook: String,
}

impl Serving {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let webhook = log
            .by_ref()
            .inspect(|line| println!("{line}"))
            .find_map(|line| Some(line.split_once("POST ")?.1.to_owned()));
        std::thread::spawn(move || log.for_each(|line| println!("{line}")));
        Self { child, webhook: webhook.expect("the server says where its webhook is") }
    }

    pub fn api(&self) -> Api {
        Api::new(self.webhook.trim_end_matches("/twilio/voice"), Some(API_TOKEN))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn terminate(mut self) -> Option<i32> {
        Command::new("kill").arg(self.id().to_string()).status().unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

/// A folder with `booking.yaml`, and an `earwitness.toml` that dials through `twilio` and ends with `more`.
pub fn dialling_shell(twilio: &StandInApi, more: &str) -> Shell {
    let shell = Shell::new();
    shell.write("booking.yaml", CONTRACT);
    let settings = format!(
        "listen = '127.0.0.1:0'\ncontract = 'booking.yaml'\napi_token = '{API_TOKEN}'\n[twilio]\n\
         auth_token = '{AUTH_TOKEN}'\naccount_sid = '{ACCOUNT_SID}'\nphone_number = '{OUR_NUMBER}'\napi_url = '{}'\n{more}",
        twilio.url()
    );
    shell.write("earwitness.toml", settings);
    shell
}
