//! What analysis can say of a question.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// The source does not tell.
    Unknown,
    /// There is evidence both ways, which this sentence gives.
    Disputed(String),
}

impl Answer {
    pub fn is_yes(&self) -> bool {
        *self == Answer::Yes
    }

    pub fn and(self, other: impl FnOnce() -> Answer) -> Answer {
        match self {
            Answer::No => Answer::No,
            Answer::Yes => other(),
            open => match other() {
                Answer::Yes | Answer::Disputed(_) => open,
                weaker => weaker,
            },
        }
    }

    pub fn or(self, other: impl FnOnce() -> Answer) -> Answer {
        !(!self).and(|| !other())
    }

    pub fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
        let mut result = Answer::No;
        for answer in answers {
            result = result.or(|| answer);
            if result.is_yes() {
                break;
            }
        }
        result
    }
}

impl std::ops::Not for Answer {
    type Output = Answer;

    fn not(self) -> Answer {
        match self {
            Answer::Yes => Answer::No,
            Answer::No => Answer::Yes,
            open => open,
        }
    }
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Self {
        if holds { Answer::Yes } else { Answer::No }
    }
}
