use std::collections::VecDeque;

use crate::Id;

/// The costly decisions that agents are waiting for, first come, first served.
///
/// An agent has at most one question open. It withdraws one by forgetting its number.
#[derive(Clone, Debug, Default)]
pub struct Questions {
    /// Oldest first.
    pub waiting: VecDeque<Question>,
    pub(crate) asked: u32,
}

/// One request for a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    /// Who asks.
    pub who: Id,
    /// Tells it from the agent's withdrawn questions. Never zero.
    pub number: u32,
    /// Which system answers.
    pub topic: Topic,
}

/// What a [`Question`] is about. Saves store the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The way to a goal, or across the next map.
    Route = 0,
    /// Which thing is nearest.
    Nearest = 1,
    /// How to make a condition true.
    Plan = 2,
}

impl Questions {
    /// Joins the queue, and returns the question's number.
    #[inline]
    pub fn ask(&mut self, who: Id, topic: Topic) -> u32 {
        self.asked = self.asked.checked_add(1).unwrap_or(1);
        self.waiting.push_back(Question { who, number: self.asked, topic });
        self.asked
    }
}
