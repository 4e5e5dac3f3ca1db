//! What the batch calls must give, from the single-pair methods and two nested loops.

use circle_rect::{Backend, Collider, Contact, HitMask, Impact, Pair, Particle, Target};

use super::bits;
use super::swarm::Swarm;

pub struct Expected {
    pub contacts: Vec<Contact>,
    /// For a level in which nothing moves.
    pub impacts: Option<Vec<Impact>>,
    pub dt: f32,
}

impl Expected {
    /// `colliders` gives the ids and colliders that a row meets, in ascending order.
    pub fn new<I: Iterator<Item = (u32, Collider)>>(swarm: &Swarm, dt: f32, colliders: impl Fn(usize) -> I) -> Self {
        let (mut contacts, mut impacts, mut still) = (Vec::new(), Vec::new(), true);
        for (row, spark) in swarm.sparks().enumerate() {
            let (circle, mut first) = (row as u32, None::<Impact>);
            for (rect, collider) in colliders(row) {
                still &= collider.velocity() == [0.0; 2];
                contacts.extend(spark.circle().contact(&collider.shape()).map(|contact| Contact {
                    circle,
                    rect,
                    ..contact
                }));
                let impact = spark.circle().sweep(spark.velocity, dt, &collider.shape());
                let earlier = impact.filter(|impact| first.is_none_or(|first| impact.time < first.time));
                first = earlier.map(|impact| Impact { circle, rect, ..impact }).or(first);
            }
            impacts.extend(first);
        }
        Self { contacts, impacts: still.then_some(impacts), dt }
    }

    /// Checks the four queries, bit for bit and in order.
    #[track_caller]
    pub fn check(&self, backend: Backend, swarm: &Swarm, target: &impl Target, label: &str) {
        let (circles, label) = (swarm.circles(), format!("{label}, {backend:?}"));
        let (mut mask, mut flags, mut pairs, mut contacts) =
            (HitMask::new(), vec![true; 3], vec![Pair::default()], Vec::new());
        backend.intersect(&circles, target, &mut mask).unwrap();
        backend.intersect(&circles, target, &mut flags).unwrap();
        backend.pairs(&circles, target, &mut pairs).unwrap();
        backend.contacts(&circles, target, &mut contacts).unwrap();

        let mut touching = vec![false; swarm.len()];
        self.contacts.iter().for_each(|contact| touching[contact.circle as usize] = true);
        let expected_pairs: Vec<_> =
            self.contacts.iter().map(|&Contact { circle, rect, .. }| Pair { circle, rect }).collect();
        assert_same(&pairs, &expected_pairs, &label);
        assert_same(&contacts, &self.contacts, &label);
        assert!(flags == touching && mask == touching.into_iter().collect(), "touches any: {label}");
        if let Some(expected) = &self.impacts {
            let mut impacts = vec![Impact::default()];
            backend.sweep(&circles, swarm.velocity(), self.dt, target, &mut impacts).unwrap();
            assert_same(&impacts, expected, &label);
        }
    }
}

/// Names the first record whose bits differ.
#[track_caller]
pub fn assert_same<T: bytemuck::Pod + std::fmt::Debug>(found: &[T], expected: &[T], label: &str) {
    for (found, expected) in found.iter().zip(expected) {
        assert!(bits(&[*found]) == bits(&[*expected]), "{label}:\n   found {found:?}\nexpected {expected:?}");
    }
    assert_eq!(found.len(), expected.len(), "{label}");
}
