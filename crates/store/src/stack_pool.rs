use smallvec::SmallVec;

/// Many small stacks of words in one block of memory.
///
/// A stack is a chain of chunks, each freed as it empties. So routes and timers take only the room
/// that they need now, and a world in a steady state allocates nothing for them.
#[derive(Clone, Debug)]
pub struct StackPool {
    /// Chunks of [`CHUNK`] words. The last word of each leads on, and the rest fill downward.
    /// Chunk 0 is never used, so that 0 can mean none.
    words: Vec<u32>,
    free: u32,
}

/// The top of one stack in a [`StackPool`]. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct Stack(u32);

const CHUNK: u32 = 8;
const LINK: u32 = CHUNK - 1;

impl Stack {
    /// Whether it holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }
}

impl Default for StackPool {
    fn default() -> Self {
        Self { words: vec![0; CHUNK as usize], free: 0 }
    }
}

impl StackPool {
    /// Puts a word on top.
    #[inline]
    pub fn push(&mut self, stack: &mut Stack, word: u32) {
        if stack.0.is_multiple_of(CHUNK) {
            if self.free == 0 {
                self.grow();
            }
            let link = self.free;
            self.free = std::mem::replace(&mut self.words[link as usize], stack.0);
            stack.0 = link;
        }
        stack.0 -= 1;
        self.words[stack.0 as usize] = word;
    }

    #[cold]
    fn grow(&mut self) {
        if self.words.len() == self.words.capacity() {
            // Doubling would cost more memory per agent than the routes themselves.
            self.words.reserve_exact((self.words.len() / 16).next_multiple_of(64 * CHUNK as usize));
        }
        self.words.extend([0; CHUNK as usize]);
        self.free = self.words.len() as u32 - 1;
    }

    /// Takes the top word.
    #[inline]
    pub fn pop(&mut self, stack: &mut Stack) -> Option<u32> {
        let word = self.peek(stack)?;
        stack.0 += 1;
        if stack.0 % CHUNK == LINK {
            let link = stack.0;
            stack.0 = std::mem::replace(&mut self.words[link as usize], self.free);
            self.free = link;
        }
        Some(word)
    }

    /// The top word.
    #[inline]
    pub fn peek(&self, stack: &Stack) -> Option<u32> {
        (!stack.is_empty()).then(|| self.words[stack.0 as usize])
    }

    /// The words, from the top down.
    pub fn iter(&self, stack: &Stack) -> impl Iterator<Item = u32> + use<'_> {
        let mut at = stack.0;
        std::iter::from_fn(move || {
            let word = self.peek(&Stack(at))?;
            at += 1;
            if at % CHUNK == LINK {
                at = self.words[at as usize];
            }
            Some(word)
        })
    }

    /// Reads ahead the whole of some stacks, a chunk of each at a time, so that the misses overlap.
    pub fn fetch<'a>(&self, stacks: impl Iterator<Item = &'a Stack>) {
        let mut tops: SmallVec<[u32; 64]> = stacks.map(|stack| stack.0).collect();
        while !tops.is_empty() {
            let mut left = 0;
            tops.iter_mut().for_each(|at| *at = self.words[(*at | LINK) as usize]);
            for index in 0..tops.len() {
                tops[left] = tops[index];
                left += usize::from(tops[index] != 0);
            }
            tops.truncate(left);
        }
    }

    /// Empties a stack.
    #[inline]
    pub fn clear(&mut self, stack: &mut Stack) {
        while self.pop(stack).is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dice, Purpose};

    #[test]
    fn stacks_behave_as_vectors_and_reuse_their_room() {
        let dice = Dice::new(1, 0, 0, Purpose::Host);
        let mut pool = StackPool::default();
        let mut stacks: [(Stack, Vec<u32>); 5] = Default::default();
        for word in 0..20_000 {
            let (stack, model) = &mut stacks[dice.below(5) as usize];
            if model.len() < 40 && dice.below(2) == 0 {
                pool.push(stack, word);
                model.push(word);
            } else {
                assert_eq!(pool.pop(stack), model.pop());
            }
            assert!(pool.iter(stack).eq(model.iter().rev().copied()));
        }
        assert!(pool.words.len() <= (1 + 5 * 6) * CHUNK as usize);
    }
}
