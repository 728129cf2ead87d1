//! Runs a program on a pseudo-terminal of 80 columns.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use nix::pty::{Winsize, openpty};
use nix::sys::termios::{LocalFlags, tcgetattr};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Ends every prompt.
const PROMPT: &str = "q,?]";

pub struct Terminal {
    pub child: Child,
    keyboard: File,
    device: OwnedFd,
    output: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(command: &mut Command) -> Self {
        let pair = openpty(&Winsize { ws_row: 40, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let end = || pair.slave.try_clone().unwrap();
        let child = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let keyboard = File::from(pair.master);
        let mut screen = keyboard.try_clone().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                sender.send(buffer[..length].to_vec()).ok();
            }
        });
        Self { child, keyboard, device: pair.slave, output, unread: Vec::new() }
    }

    /// All that is printed up to and including the words, with its colours.
    #[track_caller]
    pub fn until(&mut self, words: &str) -> String {
        loop {
            if let Some(at) = self.unread.windows(words.len()).position(|window| window == words.as_bytes()) {
                return String::from_utf8(self.unread.drain(..at + words.len()).collect()).unwrap();
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(more) => self.unread.extend(more),
                Err(_) => panic!("expected {words:?} after:\n{}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    /// Waits for the next prompt, and requires the words before it. Gives the screen with its colours.
    #[track_caller]
    pub fn sees(&mut self, words: &[&str]) -> String {
        let screen = self.until(PROMPT);
        words.iter().for_each(|word| assert!(plain(&screen).contains(word), "expected {word:?} in:\n{screen}"));
        let started = Instant::now();
        while self.echoes() {
            assert!(started.elapsed() < PATIENCE, "no key is awaited after:\n{screen}");
            std::thread::sleep(Duration::from_millis(1));
        }
        screen
    }

    #[track_caller]
    pub fn answer(&mut self, words: &[&str], key: char) -> &mut Self {
        self.sees(words);
        self.press(key)
    }

    pub fn press(&mut self, key: char) -> &mut Self {
        write!(self.keyboard, "{key}").unwrap();
        self
    }

    pub fn echoes(&self) -> bool {
        tcgetattr(&self.device).unwrap().local_flags.contains(LocalFlags::ECHO | LocalFlags::ICANON)
    }

    /// Waits for the program's end, and gives the rest of what it printed, with its colours.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> String {
        let started = Instant::now();
        while self.child.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
        File::from(self.device.try_clone().unwrap()).write_all(b"<end>").unwrap();
        let rest = self.until("<end>");
        assert_eq!(self.child.try_wait().unwrap().and_then(|status| status.code()), Some(code), "{rest}");
        assert!(self.echoes(), "the terminal was not restored");
        rest
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn plain(text: &str) -> String {
    strip_ansi_escapes::strip_str(text)
}
