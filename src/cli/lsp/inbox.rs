//! All that the server waits for, in the order in which it came: the editor's messages and changes on disk.

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use bstr::ByteSlice;
use lsp_server::Message;

use super::protocol::DID_CHANGE;
use crate::store::DiskChange;

pub enum Event {
    Message(Message),
    /// With the cause.
    Malformed(String),
    Disk(DiskChange),
    /// The editor has closed our input.
    End,
}

impl Event {
    fn is_edit(&self) -> bool {
        matches!(self, Event::Message(Message::Notification(told)) if told.method == DID_CHANGE)
    }
}

pub struct Inbox {
    receiver: Receiver<Event>,
    sender: Sender<Event>,
    waiting_edits: Arc<AtomicUsize>,
}

impl Inbox {
    pub fn listening_to_stdin() -> Self {
        let (sender, receiver) = mpsc::channel();
        let inbox = Self { receiver, sender: sender.clone(), waiting_edits: Arc::default() };
        let waiting_edits = inbox.waiting_edits.clone();
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            while let Ok(Some(event)) = read_message(&mut input) {
                waiting_edits.fetch_add(usize::from(event.is_edit()), Ordering::SeqCst);
                sender.send(event).ok();
            }
            sender.send(Event::End).ok();
        });
        inbox
    }

    /// `None` if nothing comes in that time.
    pub fn next(&self, patience: Duration) -> Option<Event> {
        let event = self.receiver.recv_timeout(patience).ok()?;
        self.waiting_edits.fetch_sub(usize::from(event.is_edit()), Ordering::SeqCst);
        Some(event)
    }

    /// A test that any thread can make. While it holds, work on the present text is wasted.
    pub fn has_edit_waiting(&self) -> impl Fn() -> bool + Sync + use<> {
        let waiting_edits = self.waiting_edits.clone();
        move || waiting_edits.load(Ordering::SeqCst) > 0
    }

    pub fn slot_for_disk_changes(&self) -> impl Fn(DiskChange) + Send + use<> {
        let sender = self.sender.clone();
        move |change| drop(sender.send(Event::Disk(change)))
    }
}

/// `None` at the end of the input. `Message::read` cannot find the next message after a bad header, and allocates
/// whatever length a header claims.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Event>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.trim().is_empty() {
            break;
        }
        // The body of a message that had no length is still in front of the next header.
        if let Some((_, value)) = line.to_ascii_lowercase().rsplit_once_str("content-length:") {
            length = value.trim().to_str_lossy().parse::<u64>().ok();
        }
    }
    let Some(length) = length else { return Ok(Some(Event::Malformed("it has no Content-Length".to_owned()))) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(match serde_json::from_slice(&body) {
        Ok(message) => Event::Message(message),
        Err(cause) if cause.is_data() => Event::Malformed("it is no request, response or notification".to_owned()),
        Err(cause) => Event::Malformed(cause.to_string()),
    }))
}
