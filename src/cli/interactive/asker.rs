//! The chooser that asks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::{Answer, Answers, RemedyName, Subject};
use super::screen::{self, Screen};
use super::scroll::Scroll;
use super::terminal::Terminal;
use crate::change::{Finding, FindingId, Remedy, Round};
use crate::cli::run::{Content, Run};
use crate::engine::{Choice, Chooser};
use crate::error::Result;
use crate::project::Project;

/// What the user wants that takes more than a choice. The engine's run ends without further questions.
pub enum Request {
    Finish,
    /// To an answer that an earlier round has already applied.
    Back,
    Edit {
        finding: Box<Finding>,
        place: String,
        line: usize,
        /// The edit is an ignore comment, and takes no editor.
        is_silencing: bool,
    },
}

pub struct Asker<'a> {
    terminal: &'a Terminal,
    objection: &'a dyn Fn(&Remedy) -> Option<String>,
    answers: &'a mut Answers,
    /// Findings that earlier stages have settled.
    settled_before: usize,
    has_earlier_stage: bool,
    run: &'a Run<'a>,
    /// The findings of earlier rounds.
    seen: FxHashSet<FindingId>,
    request: Option<Request>,
}

enum Reply {
    Answer(Answer),
    Request(Request),
}

impl<'a> Asker<'a> {
    pub fn new(
        terminal: &'a Terminal,
        objection: &'a dyn Fn(&Remedy) -> Option<String>,
        answers: &'a mut Answers,
        settled_before: usize,
        has_earlier_stage: bool,
        run: &'a Run<'a>,
    ) -> Self {
        let seen = FxHashSet::default();
        Self { terminal, objection, answers, settled_before, has_earlier_stage, run, seen, request: None }
    }

    /// With the number of findings in the session so far.
    pub fn finish(self) -> (Option<Request>, usize) {
        (self.request, self.settled_before + self.seen.len())
    }

    /// One pass over a round's findings. `None` if the user went back, and it has to start again.
    fn pass(&mut self, project: &Project, findings: &[Finding], answers_before: usize) -> Result<Option<Vec<Choice>>> {
        let mut position = self.settled_before + self.seen.len();
        let total = position + findings.iter().filter(|finding| !self.seen.contains(&finding.id)).count();
        let (mut round, mut choices) = (Round::default(), Vec::new());
        let mut counts: FxHashMap<&FindingId, usize> = FxHashMap::default();
        findings.iter().for_each(|finding| *counts.entry(&finding.id).or_default() += 1);
        for (index, finding) in findings.iter().enumerate() {
            position += usize::from(!self.seen.contains(&finding.id));
            let obstacle = |remedy: &Remedy| {
                remedy.fix.as_ref().map_or_else(|blocked| Some(blocked.0.clone()), |_| (self.objection)(remedy))
            };
            let obstacles: Vec<Option<String>> = finding.remedies.iter().map(obstacle).collect();
            let usable: Vec<usize> = (0..obstacles.len()).filter(|&remedy| obstacles[remedy].is_none()).collect();
            // A fix that was accepted for another finding mends this one too.
            if finding.remedies.iter().any(|remedy| remedy.fix.as_ref().is_ok_and(|fix| round.holds(fix))) {
                continue;
            }
            let shares_id = counts[&finding.id] > 1;
            if self.request.is_none() && self.answers.verdict(finding, &usable, shares_id).is_none() {
                let screen = Screen { project, finding, obstacles: &obstacles, position, total };
                match self.ask(&screen, &usable)? {
                    Reply::Answer(answer) => self.answers.add(answer),
                    Reply::Request(Request::Back) if self.answers.len() > answers_before => {
                        self.answers.take_back();
                        return Ok(None);
                    }
                    Reply::Request(request) => self.request = Some(request),
                }
            }
            if let Some(Some(remedy)) = self.answers.verdict(finding, &usable, shares_id) {
                if let Ok(fix) = &finding.remedies[remedy].fix {
                    round.take(fix);
                }
                choices.push(Choice { finding: index, remedy });
            }
        }
        Ok(Some(choices))
    }

    fn ask(&mut self, screen: &Screen, usable: &[usize]) -> Result<Reply> {
        let finding = screen.finding;
        let preferred = usable.iter().min_by_key(|&&remedy| finding.remedies[remedy].rank().unwrap_or(u8::MAX));
        let mut shown = preferred.copied().unwrap_or(0);
        let decline = || Answer::Decline(Subject::of(finding), usable.len());
        let can_edit = !matches!(self.run.content, Content::Staged(_));
        let edit = |is_silencing: bool| {
            let (file, at) = (screen.project.file(finding.file), finding.span.start);
            let (finding, place, line) = (Box::new(finding.clone()), file.place(at), file.line(at));
            Reply::Request(Request::Edit { finding, place, line, is_silencing })
        };
        let mut scroll = Scroll::default();
        let mut drawn = screen.render(shown, self.terminal.size(), &mut scroll);
        self.terminal.show(&drawn);
        loop {
            let key = self.terminal.key(&screen.prompt(shown, scroll.is_needed()))?;
            if scroll.follow(key) {
                // The prompt took a line too.
                self.terminal.erase(drawn.lines().count() + 1);
                drawn = screen.render(shown, self.terminal.size(), &mut scroll);
                self.terminal.show(&drawn);
                continue;
            }
            let name = usable.contains(&shown).then(|| RemedyName::of(finding, shown));
            let number = key.to_digit(10).and_then(|digit| (digit as usize).checked_sub(1));
            let remark = match (key, name) {
                ('y', Some(name)) => return Ok(Reply::Answer(Answer::Accept(Subject::of(finding), name))),
                ('a', Some(name)) => return Ok(Reply::Answer(Answer::AcceptAll(name))),
                ('f', Some(name)) => return Ok(Reply::Answer(Answer::AcceptInFile(finding.file, name))),
                ('p', _) if usable.is_empty() => return Ok(Reply::Answer(Answer::PassBlocked)),
                ('p', _) => {
                    self.answers.add(Answer::PassBlocked);
                    "Blocked findings are passed over from here on. This one has a remedy.\n"
                }
                ('y' | 'a' | 'f', None) if usable.is_empty() => {
                    self.terminal.show("Nothing can be applied here, so it stays.\n");
                    return Ok(Reply::Answer(decline()));
                }
                ('y' | 'a' | 'f', None) => {
                    "This remedy is blocked. A number shows another, and n leaves the finding.\n"
                }
                ('n', _) => return Ok(Reply::Answer(decline())),
                ('s', _) => return Ok(Reply::Answer(Answer::SkipFile(finding.file))),
                ('q', _) => return Ok(Reply::Request(Request::Finish)),
                ('b', _) if self.answers.can_take_back() || self.has_earlier_stage => {
                    return Ok(Reply::Request(Request::Back));
                }
                ('b', _) => "This is the first finding.\n",
                ('e' | 'i', _) if !can_edit => "The staged content cannot be edited here; run without --staged.\n",
                ('e', name) => {
                    self.answers.add(name.map_or_else(decline, |name| Answer::Accept(Subject::of(finding), name)));
                    return Ok(edit(false));
                }
                ('i', _) if self.run.is_one_off() => "A comment cannot name a one-off pattern; n leaves the match.\n",
                ('i', _) => {
                    self.answers.add(decline());
                    return Ok(edit(true));
                }
                _ => match number {
                    Some(remedy) if remedy < finding.remedies.len() => {
                        (shown, scroll) = (remedy, Scroll::default());
                        &screen.render(shown, self.terminal.size(), &mut scroll)
                    }
                    Some(_) => "There is no such remedy.\n",
                    None => screen::HELP,
                },
            };
            self.terminal.show(remark);
            drawn = remark.to_owned();
        }
    }
}

impl Chooser for Asker<'_> {
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let answers_before = self.answers.len();
        loop {
            if let Some(choices) = self.pass(project, findings, answers_before)? {
                self.seen.extend(findings.iter().map(|finding| finding.id.clone()));
                return Ok(if matches!(self.request, Some(Request::Back)) { Vec::new() } else { choices });
            }
        }
    }
}
