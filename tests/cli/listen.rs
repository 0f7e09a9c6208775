//! `listen`, with a client that sends what the extension does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::process::{Child, ChildStdout};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Desk, signal};

const USUAL_HEAD: &str =
    "POST / HTTP/1.1\r\nHost: localhost:1\r\nContent-Type: application/json\r\nOrigin: chrome-extension://abc";

struct Server {
    child: Child,
    said: BufReader<ChildStdout>,
    port: u16,
}

impl Server {
    fn start(desk: &Desk) -> Self {
        let mut child = desk.spawn("listen in --port 0");
        let (mut said, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        said.read_line(&mut line).unwrap();
        let port = line.strip_prefix("Listening on 127.0.0.1:").unwrap().split(';').next().unwrap().parse().unwrap();
        Self { child, said, port }
    }

    fn open(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    fn request(&self, head: &str, body: &str) -> u16 {
        status_of(self.open(&format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())))
    }

    #[track_caller]
    fn send(&self, problem: &Value) {
        assert_eq!(self.request(USUAL_HEAD, &problem.to_string()), 200);
    }

    /// Gives all that it printed.
    fn stop(mut self) -> String {
        signal(&self.child, Signal::INT);
        assert_eq!(self.child.wait().unwrap().code(), Some(130));
        std::io::read_to_string(&mut self.said).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn status_of(mut stream: TcpStream) -> u16 {
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).parse().unwrap()
}

fn problem(name: &str) -> Value {
    json!({
        "name": name, "group": "Judge - Judge Round 7", "url": format!("https://judge.example/{name}"),
        "interactive": false, "memoryLimit": 64, "timeLimit": 1500, "testType": "single",
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "2 2\n", "output": "4\n"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"},
        "languages": {"java": {"mainClass": "Main", "taskClass": "Task"}}, "batch": {"id": "1", "size": 3},
    })
}

#[test]
fn a_contest_becomes_folders_that_can_be_judged() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let (mut with_files, mut interactive) = (problem("B - Files"), problem("C. Guess"));
    with_files["input"] = json!({"type": "file", "fileName": "sum.in"});
    with_files["output"] = json!({"type": "regex", "pattern": ".*"});
    interactive["interactive"] = true.into();
    for sent in [problem("A. \"Sum\"\n\u{1b}[2J"), with_files, interactive] {
        server.send(&sent);
    }
    let said = server.stop();
    assert!(said.contains("cd in/judge-round-7/A && tribunal validate") && said.contains("is interactive"), "{said}");
    assert!(!said.contains('\x1b'));
    assert_eq!(desk.list("in/judge-round-7"), ["A", "B", "C"]);
    assert_eq!(desk.list("in/judge-round-7/C"), ["dialogues", "problem.toml"]);
    assert!(desk.read("in/judge-round-7/B/problem.toml").contains("url = \"https://judge.example/B - Files\""));

    let sum = r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;
    desk.c("a.c", sum).c("b.c", &format!(r#"freopen("sum.in", "r", stdin); {sum}"#));
    let report = desk.assert_verdict("a.c -p in/judge-round-7/A", "AC");
    assert_eq!(report["case_count"], 2);
    assert_eq!((&report["limits"]["time_ms"], &report["limits"]["memory_kib"]), (&json!(1500), &json!(65536)));
    desk.assert_verdict("b.c -p in/judge-round-7/B", "AC");
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    desk.write("in/judge-round-7/A/main.c", "mine").write("in/judge-round-7/A/cases/sample-2.in", "my input");
    server.send(&problem("A. Sum"));
    let settings = desk.read("in/judge-round-7/A/problem.toml").replace("1.5s", "9s");
    desk.write("in/judge-round-7/A/problem.toml", &settings)
        .write("in/judge-round-7/A/cases/sample-1.out", "my answer");
    server.send(&problem("A. Sum"));
    assert_eq!(desk.list("in/judge-round-7"), ["A"]);
    server.send(&problem("A. Another"));
    assert_eq!(desk.list("in/judge-round-7"), ["A", "A-2"]);
    assert_eq!(desk.list("in/judge-round-7/A/cases"), ["sample-1.in", "sample-1.out", "sample-2.in"]);
    let kept = ["main.c", "problem.toml", "cases/sample-1.out", "cases/sample-2.in"];
    assert_eq!(
        kept.map(|name| desk.read(&format!("in/judge-round-7/A/{name}"))),
        ["mine", &settings, "my answer", "my input"]
    );
}

#[test]
fn no_name_or_link_leads_out_of_the_folder() {
    let desk = Desk::new();
    desk.write("outside/mark", "").write("in/judge-round-7/B/mark", "").write("in/judge-round-7/C/cases/mark", "");
    for link in ["linked", "judge-round-7/A", "judge-round-7/B/cases"] {
        symlink(desk.path("outside"), desk.path("in").join(link)).unwrap();
    }
    symlink(desk.path("outside/new"), desk.path("in/judge-round-7/C/cases/sample-1.in")).unwrap();
    let server = Server::start(&desk);
    for name in ["A. x", "B. x", "C. x"] {
        server.send(&problem(name));
    }
    for name in ["..", "../outside", desk.path("outside").to_str().unwrap(), "linked", "", "\0", &"𠀀".repeat(500)] {
        let mut sent = problem(name);
        sent["group"] = name.into();
        sent["input"] = json!({"type": "file", "fileName": "../outside/mark"});
        sent["timeLimit"] = Value::Null;
        server.send(&sent);
    }
    assert_eq!((desk.list(""), desk.list("outside")), (vec!["in".into(), "outside".into()], vec!["mark".into()]));
    assert!(!desk.read("in/outside/outside/problem.toml").contains("mark"));
    assert!(server.stop().contains("no usable time_limit or input_file"));
}

#[test]
fn only_the_extensions_kind_of_request_is_taken() {
    let desk = Desk::new();
    let server = Server::start(&desk);
    let body = problem("A. Sum").to_string();
    let stalled = server.open(&format!("{USUAL_HEAD}\r\nContent-Length: 99\r\n\r\n{{"));
    for (from, to, status) in [
        ("chrome-extension://abc", "https://page.example", 403),
        ("chrome-extension://abc", "null", 403),
        ("localhost:1", "localhost.page.example:1", 403),
        ("application/json", "text/plain; application/json", 400),
        ("POST", "OPTIONS", 400),
        (" / ", " /other ", 400),
    ] {
        assert_eq!(server.request(&USUAL_HEAD.replace(from, to), &body), status, "{to}");
    }
    for body in ["{}", "[1", &"[".repeat(5000)] {
        assert_eq!(server.request(USUAL_HEAD, body), 400);
    }
    assert_eq!(status_of(server.open(&format!("{USUAL_HEAD}\r\nContent-Length: 999999999\r\n\r\n"))), 413);
    assert_eq!(status_of(stalled), 408);
    assert_eq!(desk.list("in"), [""; 0]);
    assert_eq!(server.request(&USUAL_HEAD.replace("chrome", "moz"), &body), 200);
    desk.assert_refused(&format!("listen --port {}", server.port), "--port");
}
