//! One HTTP request, bounded in size and time, and only of the kind that the extension sends.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::run::interrupt;

const LARGEST_HEAD: usize = 32 << 10;
const LARGEST_BODY: usize = 16 << 20;
const MOST_HEADERS: usize = 64;
/// For the whole request, however it is spread out.
const LONGEST_REQUEST: Duration = Duration::from_secs(5);
const LOCAL_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];
const EXTENSION_SCHEMES: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// Browsers open connections ahead of need.
    #[error("nothing was sent")]
    Silent,
    #[error("it was cut short, or took more than {} s", LONGEST_REQUEST.as_secs())]
    Unfinished,
    #[error("it is larger than the limit of {} MiB", LARGEST_BODY >> 20)]
    TooLarge,
    #[error("it is not a POST of JSON to /, as Competitive Companion sends")]
    OtherKind,
    #[error("it comes from a web page, or is meant for another host")]
    Foreign,
    #[error("it holds no problem: {0}")]
    NoProblem(serde_json::Error),
    #[error("{0:#}")]
    NotWritten(anyhow::Error),
}

pub fn read_body(mut stream: &TcpStream) -> Result<Vec<u8>, Refusal> {
    let deadline = Instant::now() + LONGEST_REQUEST;
    let mut read_more = |received: &mut Vec<u8>| {
        let mut chunk = [0; 16 << 10];
        let left = deadline.checked_duration_since(Instant::now());
        let is_ready = left.is_some() && interrupt::wait_to_read(stream, left).unwrap_or(false);
        match if is_ready { stream.read(&mut chunk).unwrap_or(0) } else { 0 } {
            0 if received.is_empty() => return Err(Refusal::Silent),
            0 => return Err(Refusal::Unfinished),
            count => received.extend(&chunk[..count]),
        }
        Ok(())
    };
    let mut received = Vec::new();
    let body = loop {
        read_more(&mut received)?;
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        match head.parse(&received) {
            Ok(httparse::Status::Complete(start)) => break start..start + body_length(&head)?,
            Ok(httparse::Status::Partial) if received.len() <= LARGEST_HEAD => {}
            _ => return Err(Refusal::OtherKind),
        }
    };
    while received.len() < body.end {
        read_more(&mut received)?;
    }
    Ok(received[body].into())
}

/// A page cannot send JSON to another site without asking first, which is refused. A page whose
/// name was rebound to this machine need not ask, but its name is in `Host` and `Origin`.
fn body_length(head: &httparse::Request) -> Result<usize, Refusal> {
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(found.value).trim().to_ascii_lowercase())
    };
    let is_local = header("host").is_some_and(|host| LOCAL_HOSTS.contains(&before(':', &host)));
    let is_page =
        header("origin").is_some_and(|origin| !EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme)));
    if !is_local || is_page {
        return Err(Refusal::Foreign);
    }
    let is_json = header("content-type").is_some_and(|kind| before(';', &kind) == "application/json");
    if head.method != Some("POST") || head.path != Some("/") || !is_json {
        return Err(Refusal::OtherKind);
    }
    match header("content-length").and_then(|length| length.parse().ok()) {
        Some(length @ ..=LARGEST_BODY) => Ok(length),
        Some(_) => Err(Refusal::TooLarge),
        None => Err(Refusal::OtherKind),
    }
}

fn before(separator: char, text: &str) -> &str {
    text.split_once(separator).map_or(text, |(start, _)| start.trim_end())
}

pub fn reply(mut stream: &TcpStream, refusal: Option<&Refusal>) {
    let status = match refusal {
        None => "200 OK",
        Some(Refusal::Silent | Refusal::Unfinished) => "408 Request Timeout",
        Some(Refusal::TooLarge) => "413 Content Too Large",
        Some(Refusal::OtherKind | Refusal::NoProblem(_)) => "400 Bad Request",
        Some(Refusal::Foreign) => "403 Forbidden",
        Some(Refusal::NotWritten(_)) => "500 Internal Server Error",
    };
    // The extension ignores the reply, and may have left.
    let _ = stream.write_all(format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").as_bytes());
}
