//! The crate fits users' code: their vector types, their threads, their casts.

use circle_rect as cr;

#[test]
fn the_vectors_of_a_maths_library_go_in_and_out_with_into() {
    let rect = cr::Rect::from_corners(glam::Vec2::ZERO.into(), glam::vec2(4.0, 2.0).into());
    let circle = cr::Circle::new(glam::vec2(2.0, 4.0).into(), 1.0);
    let impact = circle.sweep(glam::vec2(0.0, -2.0).into(), 1.0, &rect).unwrap();
    assert_eq!([impact.normal, impact.point].map(glam::Vec2::from), [glam::Vec2::Y, glam::vec2(2.0, 2.0)]);
}

#[test]
fn records_have_a_fixed_layout() {
    let contact = cr::Contact { circle: 1, rect: 2, normal: [3.0, 4.0], point: [5.0, 6.0], depth: 7.0 };
    let impact = cr::Impact { circle: 1, rect: 2, normal: [3.0, 4.0], point: [5.0, 6.0], time: 7.0, speed: 8.0 };
    let words: [u32; 8] = std::array::from_fn(|at| if at < 2 { at as u32 + 1 } else { (at as f32 + 1.0).to_bits() });
    assert_eq!(bytemuck::cast::<_, [u32; 2]>(cr::Pair { circle: 1, rect: 2 }), words[..2]);
    assert_eq!(bytemuck::cast::<_, [u32; 7]>(contact), words[..7]);
    assert_eq!(bytemuck::cast::<_, [u32; 8]>(impact), words);
}

#[test]
fn a_job_system_can_share_an_index_and_split_a_batch() {
    let level = cr::RectIndex::new((0..10).map(|i| cr::Rect::from_xywh(i as f32 * 100.0, 0.0, 9.0, 1.0))).unwrap();
    let circles: cr::Circles = (0..1000).map(|i| cr::Circle::new([i as f32, 0.0], 0.0)).collect();
    let count = |chunk| {
        let mut hits = cr::HitMask::new();
        cr::batch_intersect(&chunk, &level, &mut hits).unwrap();
        hits.count()
    };
    let counts: Vec<_> = std::thread::scope(|scope| {
        let jobs: Vec<_> = circles.as_slices().chunks(450).map(|chunk| scope.spawn(move || count(chunk))).collect();
        jobs.into_iter().map(|job| job.join().unwrap()).collect()
    });
    assert_eq!(counts, [50, 40, 10]);
}

#[test]
fn the_free_step_takes_structs_that_are_not_send() {
    struct Shared(std::rc::Rc<f32>, [f32; 2]);

    impl cr::Particle for Shared {
        fn circle(&self) -> cr::Circle {
            cr::Circle::new(self.1, *self.0)
        }

        fn velocity(&self) -> [f32; 2] {
            [2.0, 0.0]
        }

        fn set_motion(&mut self, position: [f32; 2], _: [f32; 2]) {
            self.1 = position;
        }
    }

    let mut particles = [Shared(0.5.into(), [0.0; 2])];
    cr::batch_step(&mut particles[..], 1.0, &cr::RectIndex::default(), cr::Response::default(), &mut ()).unwrap();
    assert_eq!(particles[0].1, [2.0, 0.0]);
}
