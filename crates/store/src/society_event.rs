/// What happened in the society system.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SocietyEvent {}
