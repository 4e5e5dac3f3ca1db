//! What a call has found out about the faces of some colliders. Its buried particles tend to share those.

/// Enough for the tiles of a screen.
const SLOTS: usize = 1024;

/// The low bits of a slot hold the facts, and the others the id that they are about.
const FACT_BITS: u32 = 6;

/// A fact takes some bits from a `shift` on, and one more that says that it is known.
#[derive(Clone, Copy)]
struct Fact {
    shift: u32,
    bits: u32,
}

const IS_SEALED: Fact = Fact { shift: 0, bits: 1 };
const INNER_FACES: Fact = Fact { shift: 2, bits: 3 };

/// Remembers for some colliders whether they are sealed in, and which of their faces are inside a polygon. The id
/// chooses the slot, as neighbours mostly have near ids.
pub(crate) struct Sealed([u32; SLOTS]);

impl Sealed {
    pub const fn new() -> Self {
        Self([0; _])
    }

    pub(super) fn is_sealed(&mut self, id: u32, find: impl FnOnce() -> bool) -> bool {
        self.recall(id, IS_SEALED, || find().into()) == 1
    }

    pub(super) fn inner_faces(&mut self, id: u32, find: impl FnOnce() -> u8) -> u8 {
        self.recall(id, INNER_FACES, find)
    }

    fn recall(&mut self, id: u32, Fact { shift, bits }: Fact, find: impl FnOnce() -> u8) -> u8 {
        let slot = &mut self.0[id as usize % SLOTS];
        if *slot >> FACT_BITS != id {
            *slot = id << FACT_BITS;
        }
        let known = 1 << bits;
        if *slot >> shift & known == 0 {
            *slot |= (known | u32::from(find())) << shift;
        }
        (*slot >> shift & (known - 1)) as u8
    }
}
