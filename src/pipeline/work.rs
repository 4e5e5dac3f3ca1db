//! Counts of work done, with which the tests guard speed and need no clock. Outside the tests they compile to nothing.

#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// A particle that was skipped because it sleeps.
    Asleep,
    /// A circle that the cull could not answer for.
    Survivor,
    /// A particle that the quick pass of the bounce loop could not answer for.
    Thorough,
    /// A circle that no fast path could answer for.
    General,
    /// A pair that the search proposed.
    Candidate,
    /// A node of a tree that was looked at.
    Node,
    /// A band of a spatial hash in which a circle looked for others.
    Lookup,
    /// A particle of a crowd whose neighbours were listed anew.
    Relisted,
    /// A place in such a list that was looked at.
    Neighbour,
    /// A collider that was put into a new grid.
    Regridded,
    /// A collider that was put into a new cell table.
    Baked,
}

#[cfg(test)]
const KINDS: usize = Work::Baked as usize + 1;

#[inline(always)]
pub(crate) fn count(_work: Work, _times: usize) {
    #[cfg(test)]
    COUNTS.with(|counts| counts[_work as usize].update(|count| count + _times));
}

#[cfg(test)]
std::thread_local!(static COUNTS: [core::cell::Cell<usize>; KINDS] = Default::default());

/// How much of each kind of work a job did on its thread.
#[cfg(test)]
pub(crate) struct Counts([usize; KINDS]);

#[cfg(test)]
impl core::ops::Index<Work> for Counts {
    type Output = usize;

    fn index(&self, work: Work) -> &usize {
        &self.0[work as usize]
    }
}

#[cfg(test)]
pub(crate) fn measure(job: impl FnOnce()) -> Counts {
    let take = || Counts(COUNTS.with(|counts| counts.each_ref().map(core::cell::Cell::take)));
    take();
    job();
    take()
}
