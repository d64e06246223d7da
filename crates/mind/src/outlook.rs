use townsfolk_lang::Amount;
use townsfolk_motion::Survey;
use townsfolk_store::{Dice, Id, Scene, View};

use crate::{
    Library, Mind,
    mind::{HEADER, is_own},
    tree::Op,
};

/// A mind and the world as it takes it to be, to read. Running, planning and explaining all judge
/// by this, so they agree.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    pub library: &'a Library,
    pub mind: &'a Mind,
    pub survey: Survey<'a>,
    pub id: Id,
    pub dice: &'a Dice,
}

impl Outlook<'_> {
    /// The character, if it goes by beliefs.
    #[inline]
    pub fn believer(&self) -> Option<Id> {
        self.mind.believes.then_some(self.id)
    }

    /// What stands in for the truth above the first `count` frames. Whoever gives an order knows
    /// how things are, so beliefs count only in what the character works out for itself.
    #[inline]
    pub fn view_at(&self, count: usize) -> View<'static> {
        let mut view = View::default();
        if !self.mind.deliberates {
            return view;
        }
        for &frame in self.mind.frames[..(count + 1).min(self.mind.frames.len())].iter().rev() {
            match self.library.op(frame) {
                Some(Op::Goal(_)) if view.parameters[0].is_none() => {
                    view.parameters[0] = Some(Amount::from_millionths(frame.data as i64));
                    view.believer = self.believer();
                }
                Some(Op::Achieve(_)) => view.believer = self.believer(),
                None if frame.node == HEADER => {
                    view.believer =
                        view.believer.or(self.believer().filter(|_| is_own(frame.number())));
                    break;
                }
                _ => {}
            }
        }
        view
    }

    /// Reads the world as the action in a frame sees it.
    #[inline]
    pub fn scene_at<T>(&self, index: usize, read: impl FnOnce(Scene<'_>) -> T) -> T {
        self.scene_with_bar(index, None, read)
    }

    #[inline]
    pub fn scene_with_bar<T>(
        &self,
        index: usize,
        bar: Option<Amount>,
        read: impl FnOnce(Scene<'_>) -> T,
    ) -> T {
        let scene = self.survey.scene(Some(self.id), self.dice);
        let (scene, mut view) =
            (scene.about(self.mind.target(index, self.library)), self.view_at(index));
        view.parameters[1] = bar;
        read(if self.mind.deliberates || bar.is_some() { scene.seen_as(&view) } else { scene })
    }

    /// Reads the world as the character sees it outside any action, with a number as `n`.
    #[inline]
    pub fn scene<T>(&self, n: Option<Amount>, read: impl FnOnce(Scene<'_>) -> T) -> T {
        let view = View { believer: self.believer(), parameters: [n, None], ..View::default() };
        read(self.survey.scene(Some(self.id), self.dice).seen_as(&view))
    }
}
