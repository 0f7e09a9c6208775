//! Receives problems from the browser extension Competitive Companion, and writes a folder for each.

mod folder;
mod names;
mod request;
mod sent_problem;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::model::ListenEvent;
use crate::run::interrupt;
use crate::util::parallel::{self, lock};
use request::Refusal;
use sent_problem::SentProblem;

/// The extension sends each problem to all of these. The ports of the most used editors come last.
pub const EXTENSION_PORTS: [u16; 7] = [1327, 4244, 6174, 10042, 10043, 10045, 27121];
/// So that a client that stalls does not hold up the extension, which gives up quickly.
const CONNECTIONS_AT_ONCE: usize = 8;
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub struct Inbox(TcpListener);

impl Inbox {
    /// On loopback, at the first of `ports` that is free.
    pub fn open(ports: &[u16]) -> Result<Self> {
        for &port in ports {
            match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {}
                bound => return bound.map(Self).with_context(|| format!("cannot listen on port {port}")),
            }
        }
        let ports: Vec<_> = ports.iter().map(u16::to_string).collect();
        bail!("another program listens on port {}; choose a free one with --port", ports.join(", "))
    }

    /// Until an interrupt.
    pub fn serve(&self, root: &Path, listener: impl Fn(ListenEvent) + Sync) -> Result<()> {
        interrupt::watch()?;
        self.0.set_nonblocking(true)?;
        let port = self.0.local_addr()?.port();
        listener(ListenEvent::Ready { port, is_usual_port: EXTENSION_PORTS.contains(&port), folder: root.into() });
        let writing = Mutex::new(());
        let store = |problem: &SentProblem| {
            let _alone = lock(&writing);
            listener(ListenEvent::Received(folder::write(root, problem)?));
            Ok(())
        };
        parallel::on_threads(CONNECTIONS_AT_ONCE, || {
            while interrupt::wait_to_read(&self.0, None).is_ok() {
                match self.0.accept() {
                    Ok((stream, _)) => answer(&stream, store).into_iter().for_each(&listener),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    Err(_) => std::thread::sleep(AFTER_FAILED_ACCEPT),
                }
            }
        });
        Ok(())
    }
}

/// Gives what went wrong, if that is worth telling.
fn answer(stream: &TcpStream, store: impl Fn(&SentProblem) -> Result<()>) -> Option<ListenEvent> {
    let outcome = request::read_body(stream)
        .and_then(|body| serde_json::from_slice(&body).map_err(Refusal::NoProblem))
        .and_then(|problem| store(&problem).map_err(Refusal::NotWritten));
    request::reply(stream, outcome.as_ref().err());
    match outcome {
        Ok(()) | Err(Refusal::Silent) => None,
        Err(refusal) => Some(ListenEvent::Refused(refusal.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_the_first_free_port_on_loopback() {
        let first = Inbox::open(&[0]).unwrap();
        let taken = first.0.local_addr().unwrap().port();
        let next = Inbox::open(&[taken, 0]).unwrap().0.local_addr().unwrap();
        assert!(next.ip().is_loopback() && next.port() != taken);
        assert!(Inbox::open(&[taken]).is_err_and(|error| error.to_string().contains("--port")));
    }
}
