/// What happened in the story system.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StoryEvent {}
