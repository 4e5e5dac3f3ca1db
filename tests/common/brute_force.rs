//! What the batch calls must give, from one pair at a time and two nested loops.

use circle_rect::{Backend, Collider, Contact, HitMask, Impact, Pair, Particle, Target};

use super::bits;
use super::swarm::{Spark, Swarm};

/// A finite `max_gap` that some circles of every scene are within, and some not.
const NEAR: f32 = 3.0;

pub struct Expected {
    pub contacts: Vec<Contact>,
    pub nearest: Vec<Contact>,
    pub first_impacts: Vec<Impact>,
    pub all_impacts: Vec<Impact>,
    pub dt: f32,
}

impl Expected {
    /// `colliders` gives the ids and colliders that a row meets, in ascending order.
    pub fn new<I: Iterator<Item = (u32, Collider)>>(swarm: &Swarm, dt: f32, colliders: impl Fn(usize) -> I) -> Self {
        let mut all = Self { contacts: vec![], nearest: vec![], first_impacts: vec![], all_impacts: vec![], dt };
        for (circle, spark) in (0..).zip(swarm.sparks()) {
            let (mut impacts, mut nearest) = (Vec::new(), None::<(f32, u32, Collider)>);
            for (rect, collider) in colliders(circle as usize) {
                let (contact, gap, impact) = meet(spark, &collider, dt);
                all.contacts.extend(contact.map(|contact| Contact { circle, rect, ..contact }));
                impacts.extend(impact.map(|impact| Impact { circle, rect, ..impact }));
                if nearest.map_or(!gap.is_nan(), |(least, ..)| gap < least) {
                    nearest = Some((gap, rect, collider));
                }
            }
            let gap_to = |(_, rect, collider)| Some(Contact { circle, rect, ..gap(spark, &collider)? });
            all.nearest.extend(nearest.and_then(gap_to));
            impacts.sort_by(|a, b| a.time.partial_cmp(&b.time).unwrap());
            all.first_impacts.extend(impacts.iter().find(|impact| impact.speed != 0.0).or(impacts.first()));
            all.all_impacts.append(&mut impacts);
        }
        all
    }

    /// Checks the six queries, bit for bit and in order.
    #[track_caller]
    pub fn check(&self, backend: Backend, swarm: &Swarm, target: &impl Target, label: &str) {
        let (circles, label) = (swarm.circles(), |verb| format!("{verb}: {label}, {backend:?}"));
        let (mut mask, mut flags, mut pairs) = (HitMask::new(), vec![true; 3], vec![Pair::default()]);
        let (mut contacts, mut impacts) = (vec![Contact::default()], vec![Impact::default()]);

        let mut touching = vec![false; swarm.len()];
        self.contacts.iter().for_each(|contact| touching[contact.circle as usize] = true);
        backend.intersect(&circles, target, &mut mask).unwrap();
        backend.intersect(&circles, target, &mut flags).unwrap();
        assert!(flags == touching && mask == touching.into_iter().collect(), "{}", label("intersect"));

        backend.pairs(&circles, target, &mut pairs).unwrap();
        let expected = self.contacts.iter().map(|&Contact { circle, rect, .. }| Pair { circle, rect });
        assert_same(&pairs, &Vec::from_iter(expected), &label("pairs"));
        backend.contacts(&circles, target, &mut contacts).unwrap();
        assert_same(&contacts, &self.contacts, &label("contacts"));

        for max_gap in [f32::INFINITY, NEAR] {
            backend.nearest(&circles, max_gap, target, &mut contacts).unwrap();
            let expected = self.nearest.iter().copied().filter(|contact| -contact.depth <= max_gap);
            assert_same(&contacts, &Vec::from_iter(expected), &label("nearest"));
        }

        backend.sweep(&circles, swarm.velocity(), self.dt, target, &mut impacts).unwrap();
        assert_same(&impacts, &self.first_impacts, &label("sweep"));
        backend.sweep_all(&circles, swarm.velocity(), self.dt, target, &mut impacts).unwrap();
        assert_same(&impacts, &self.all_impacts, &label("sweep all"));
    }
}

/// The contact, the gap and the impact of one pair. The single-pair methods know only fixed rectangles, so any other
/// collider is the target of a call of its own.
fn meet(spark: Spark, collider: &Collider, dt: f32) -> (Option<Contact>, f32, Option<Impact>) {
    let (circle, shape, [vx, vy]) = (spark.circle(), collider.shape(), spark.velocity);
    if *collider == Collider::new(shape).with_layers(collider.layers()) {
        return (circle.contact(&shape), circle.distance(&shape), circle.sweep(spark.velocity, dt, &shape));
    }
    let (mut contacts, mut impacts) = (Vec::new(), Vec::new());
    Backend::SCALAR.contacts(&circle, collider, &mut contacts).unwrap();
    Backend::SCALAR.sweep(&circle, [&[vx], &[vy]], dt, collider, &mut impacts).unwrap();
    (contacts.pop(), gap(spark, collider).map_or(f32::NAN, |contact| -contact.depth), impacts.pop())
}

fn gap(spark: Spark, collider: &Collider) -> Option<Contact> {
    let mut contacts = Vec::new();
    Backend::SCALAR.nearest(&spark.circle(), f32::INFINITY, collider, &mut contacts).unwrap();
    contacts.pop()
}

/// Names the first record whose bits differ.
#[track_caller]
pub fn assert_same<T: bytemuck::Pod + std::fmt::Debug>(found: &[T], expected: &[T], label: &str) {
    for (found, expected) in found.iter().zip(expected) {
        assert!(bits(&[*found]) == bits(&[*expected]), "{label}:\n   found {found:?}\nexpected {expected:?}");
    }
    assert_eq!(found.len(), expected.len(), "{label}");
}

/// Names the first particle that two steps from `start` leave in different states, and then compares their impacts.
#[track_caller]
pub fn assert_same_step(start: &Swarm, found: (&Swarm, &[Impact]), expected: (&Swarm, &[Impact]), label: &str) {
    for (row, spark) in start.sparks().enumerate() {
        let (found, expected) = (found.0.state(row), expected.0.state(row));
        assert!(bits(&found) == bits(&expected), "{label}, {spark:?}:\n   found {found:?}\nexpected {expected:?}");
    }
    assert_same(found.1, expected.1, label);
}
