//! What the user sees of one finding.

use dialoguer::console::measure_text_width;

use super::scroll::Scroll;
use crate::change::{Finding, Safety};
use crate::project::Project;
use crate::report::Preview;
use crate::report::style::{self, paint, wrapped};

const CONTEXT_LINES: usize = 2;

pub const HELP: &str = "  y    accept the remedy that is shown
  n    leave this finding
  1-9  show that remedy
  a    accept this remedy here, and wherever else its codemod offers it
  f    accept this remedy here, and in the rest of this file
  s    skip the rest of this file
  p    pass over all findings that have no remedy to take
  i    leave this finding, and write a comment that silences it
  j k  scroll a long fix; so do the arrows and the space bar
  b    go back, and take back the last answer
  e    accept, and edit the result in $VISUAL or $EDITOR
  q    finish, and write what you have accepted
  ?    show this help
  Ctrl-C ends the session and writes nothing.
";

pub struct Screen<'a> {
    pub project: &'a Project,
    pub finding: &'a Finding,
    /// For each remedy, why it cannot be taken.
    pub obstacles: &'a [Option<String>],
    pub position: usize,
    pub total: usize,
}

impl Screen<'_> {
    /// The problem and the choices stay in view, and a diff that does not fit between them scrolls.
    pub fn render(&self, shown: usize, (width, height): (usize, usize), scroll: &mut Scroll) -> String {
        let (heading, remedies) = (self.heading(shown, width), self.remedies(shown, width));
        // Three blank lines, the prompt, and the line that the answer starts.
        let room = height.saturating_sub(heading.lines().count() + remedies.lines().count() + 5);
        let (site, is_site_needed, diff) = self.code(shown, width);
        let mut code = if is_site_needed { format!("{site}\n{diff}") } else { diff.clone() };
        if code.lines().count() > room {
            code = format!("{site}\n{}", scroll.window(&diff, room.saturating_sub(site.lines().count() + 1)));
        }
        format!("\n{}", [heading, code, remedies].join("\n"))
    }

    pub fn prompt(&self, shown: usize, scrolls: bool) -> String {
        let scrolling = if scrolls { "j,k," } else { "" };
        let numbers = match self.obstacles.len() {
            0 | 1 => String::new(),
            remedies => format!("1-{},", remedies.min(9)),
        };
        match self.obstacles.get(shown) {
            Some(None) => format!("Apply this fix? [y,n,{numbers}a,f,s,p,i,b,e,{scrolling}q,?]"),
            _ => format!("Nothing to apply. [n,{numbers}s,p,i,b,e,{scrolling}q,?]"),
        }
    }

    fn heading(&self, shown: usize, width: usize) -> String {
        let finding = self.finding;
        let codemod = finding.remedies.get(shown).map_or(&finding.codemod, |remedy| &remedy.codemod);
        let (count, rule) = (format!("{} of {}", self.position, self.total), paint(style::MARGIN, "──"));
        let title = format!("{rule} {} {rule} {} ", paint(style::STRONG, &count), paint(style::HELP, codemod));
        let rest = paint(style::MARGIN, &"─".repeat(width.saturating_sub(measure_text_width(&title))));
        let (file, at) = (self.project.file(finding.file), finding.span.start);
        let place = paint(style::STRONG, &format!("{}:{}", file.place(at), file.lines().column(&file.bytes, at)));
        format!("{title}{rest}\n{place}\n{}\n", wrapped(&finding.message, "", "", width))
    }

    /// The finding's own line, whether the fix lacks it, and the whole fix.
    fn code(&self, shown: usize, width: usize) -> (String, bool, String) {
        let (finding, file) = (self.finding, self.project.file(self.finding.file));
        let preview = match finding.remedies.get(shown).map(|remedy| &remedy.fix) {
            Some(Ok(fix)) => Preview::new(self.project, fix, finding.file, CONTEXT_LINES),
            _ => Preview::of_site(file, finding.span, CONTEXT_LINES),
        };
        let site = Preview::of_site(file, finding.span, 0);
        let [site_rows, rows] =
            [&site, &preview].map(|it| it.render(site.margin().max(preview.margin()), usize::MAX, width));
        (site_rows, !preview.shows(finding.span.start), rows)
    }

    fn remedies(&self, shown: usize, width: usize) -> String {
        let mut lines = Vec::new();
        for (position, (remedy, obstacle)) in self.finding.remedies.iter().zip(self.obstacles).enumerate() {
            let label = format!("{} {} ", if position == shown { ">" } else { " " }, position + 1);
            let state = match obstacle {
                Some(_) => " (blocked)",
                None if remedy.safety == Safety::Review => " (needs review)",
                None => "",
            };
            let title = wrapped(&format!("{}{state}", remedy.title), &label, "    ", width);
            lines.extend(
                title.lines().map(|line| paint(if position == shown { style::HELP } else { style::PLAIN }, line)),
            );
            let detail = |label: &str, style, sentence: &str| {
                wrapped(sentence, &format!("    {}", paint(style, label)), "    ", width)
            };
            match obstacle {
                _ if position != shown => {}
                Some(why) => lines.push(detail("Blocked: ", style::WARNING, why)),
                None => {
                    let doubts = remedy.fix.iter().flat_map(|fix| &fix.doubt);
                    lines.extend(doubts.map(|doubt| detail("Review: ", style::WARNING, doubt)));
                    lines.extend(remedy.trade_off.iter().map(|cost| detail("", style::PLAIN, cost)));
                    lines.extend(
                        remedy.fix.iter().flat_map(|fix| &fix.notes).map(|note| detail("Note: ", style::STRONG, note)),
                    );
                }
            }
        }
        if lines.is_empty() {
            lines.push("This codemod only reports.".to_owned());
        }
        lines.join("\n") + "\n\n"
    }
}
