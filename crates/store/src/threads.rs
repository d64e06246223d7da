//! Sharing a step's work among threads.
//!
//! A step has a few stretches that can be shared, each well under a millisecond, so waking a thread
//! is a large part of their cost. The caller therefore takes a share itself, and does not sleep.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The threads that a world may use. They start when there first is work for them.
#[derive(Default)]
pub struct Threads {
    /// With the caller's; 0 for one on each core.
    wanted: usize,
    others: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// So many with the caller's, or with 0 one on each core.
    pub fn new(wanted: usize) -> Self {
        Self { wanted, others: OnceLock::new() }
    }

    fn others(&self) -> Option<&ThreadPool> {
        let start = || {
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            let count = if self.wanted == 0 { cores() } else { self.wanted };
            (count > 1).then(|| ThreadPoolBuilder::new().num_threads(count - 1).build().ok())?
        };
        self.others.get_or_init(start).as_ref()
    }

    /// How many of so many items each thread takes, if fewer than `least` are not worth waking one.
    #[inline]
    pub fn share(&self, items: usize, least: usize) -> usize {
        let others = (items / least > 1).then(|| self.others()).flatten();
        let threads = others.map_or(1, |pool| (pool.current_num_threads() + 1).min(items / least));
        items.div_ceil(threads).max(1)
    }

    /// Does the jobs side by side, the first on the caller's thread.
    #[inline]
    pub fn run<T: Send>(&self, jobs: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        /// About a fifth of a millisecond.
        const MOST_SPINS: usize = 10_000;
        let mut jobs = jobs.peekable();
        let Some(first) = jobs.next() else { return };
        let Some(others) = jobs.peek().and_then(|_| self.others()) else {
            return std::iter::once(first).chain(jobs).for_each(work);
        };
        let (unfinished, work) = (&AtomicUsize::new(0), &work);
        others.in_place_scope(|scope| {
            for job in jobs {
                unfinished.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move |_| {
                    work(job);
                    unfinished.fetch_sub(1, Ordering::Relaxed);
                });
            }
            work(first);
            (0..MOST_SPINS)
                .take_while(|_| unfinished.load(Ordering::Relaxed) > 0)
                .for_each(|_| std::hint::spin_loop());
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_less_than_is_worth_a_thread() {
        let shares = |wanted| [0, 19, 20, 35, 1000].map(|all| Threads::new(wanted).share(all, 10));
        assert_eq!(shares(1), [1, 19, 20, 35, 1000]);
        assert_eq!(shares(4), [1, 19, 10, 12, 250]);
    }

    #[test]
    fn the_caller_does_the_first_job_and_alone_does_all() {
        let on_caller = |wanted| {
            let (caller, mut places) = (std::thread::current().id(), [None; 3]);
            Threads::new(wanted)
                .run(places.iter_mut(), |it| *it = Some(std::thread::current().id() == caller));
            places.map(Option::unwrap)
        };
        assert_eq!(on_caller(1), [true; 3]);
        assert_eq!(on_caller(2), [true, false, false]);
    }
}
