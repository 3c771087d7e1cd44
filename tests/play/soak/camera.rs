//! Endless rendered throws from a camera that keeps failing.

use roshambot_emulator::soak::{Run, setting};

use crate::common::Sandbox;
use crate::play::grey_clip::GreyClip;

const CLIPS: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Unplugged,
    Stalled,
    Corrupted,
}

pub struct Footage {
    clips: Vec<GreyClip>,
    random: fastrand::Rng,
    run: Run,
}

impl Footage {
    pub fn new(sandbox: &Sandbox, size: &str, run: Run) -> Self {
        let flags = format!("simulate --write clips --kind throw --fps 30 --clips {CLIPS} --size {size}");
        sandbox.run(&flags.split(' ').collect::<Vec<_>>()).ok();
        let clips =
            (0..CLIPS).map(|seed| GreyClip::read(sandbox.path(format!("clips/throw-{seed}-30fps.y4m"))));
        Self { clips: clips.collect(), random: fastrand::Rng::with_seed(!setting("SOAK_SEED")), run }
    }

    pub fn header(&self) -> String {
        self.clips[0].header()
    }

    /// The next clip's number and, one time in `odds`, a fault and the frame at which it strikes.
    fn draw(&mut self, odds: u8) -> (usize, Option<(Fault, usize)>) {
        let clip = self.random.usize(..CLIPS);
        let fault = [Fault::Unplugged, Fault::Stalled, Fault::Corrupted][self.random.usize(..3)];
        let strike = (self.random.u8(..odds) == 0).then(|| {
            self.run.count("camera", fault);
            (fault, self.random.usize(..self.clips[clip].frames.len()))
        });
        (clip, strike)
    }

    /// A throw as a file would hold it: black while unplugged, frozen while stalled, torn while corrupted.
    pub fn damaged_throw(&mut self) -> Vec<Vec<u8>> {
        let (clip, strike) = self.draw(10);
        let mut frames = self.clips[clip].frames.clone();
        if let Some((fault, first)) = strike {
            let frozen = frames[first].clone();
            for frame in frames[first..].iter_mut().take(self.random.usize(1..60)) {
                let tear = self.random.usize(..frame.len());
                match fault {
                    Fault::Unplugged => frame.fill(0),
                    Fault::Stalled => frame.copy_from_slice(&frozen),
                    Fault::Corrupted => self.random.fill(&mut frame[tear..]),
                }
            }
        }
        frames
    }
}

#[cfg(feature = "opencv")]
mod network {
    use std::io::{self, Read, Write};
    use std::net::{TcpListener, TcpStream};
    use std::thread;
    use std::time::{Duration, Instant};

    use image::ExtendedColorType;
    use image::codecs::jpeg::JpegEncoder;

    use super::{Fault, Footage, GreyClip};

    impl Footage {
        /// Becomes an MJPEG camera on the loopback interface, and gives its address.
        pub fn serve(mut self) -> String {
            let encode = |clip: &GreyClip, pixels: &Vec<u8>| {
                let mut jpeg = Vec::new();
                let width = clip.width as u32;
                let height = clip.height as u32;
                JpegEncoder::new_with_quality(&mut jpeg, 90)
                    .encode(pixels, width, height, ExtendedColorType::L8)
                    .unwrap();
                jpeg
            };
            let clips: Vec<Vec<_>> = self
                .clips
                .iter()
                .map(|clip| clip.frames.iter().map(|pixels| encode(clip, pixels)).collect())
                .collect();
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let address = format!("http://{}/stream.mjpg", listener.local_addr().unwrap());
            thread::spawn(move || {
                let mut back_at = Instant::now();
                for viewer in listener.incoming().flatten() {
                    if Instant::now() >= back_at && self.stream(viewer, &clips).is_ok() {
                        back_at = Instant::now() + Duration::from_millis(self.random.u64(..4000));
                    }
                }
            });
            address
        }

        /// Returns `Ok` when it is unplugged, and an error when the viewer has gone.
        fn stream(&mut self, mut viewer: TcpStream, clips: &[Vec<Vec<u8>>]) -> io::Result<()> {
            let _request = viewer.read(&mut [0; 4096])?;
            viewer.write_all(
                b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n",
            )?;
            loop {
                let (clip, strike) = self.draw(3);
                for (place, jpeg) in clips[clip].iter().enumerate() {
                    let mut jpeg = jpeg.clone();
                    match strike.map(|(fault, first)| (fault, place.wrapping_sub(first))) {
                        Some((Fault::Unplugged, 0)) => return Ok(()),
                        Some((Fault::Stalled, 0)) => {
                            thread::sleep(Duration::from_millis(self.random.u64(100..5000)))
                        }
                        Some((Fault::Corrupted, 0..10)) => {
                            let tear = self.random.usize(..jpeg.len());
                            self.random.fill(&mut jpeg[tear..]);
                        }
                        _ => {}
                    }
                    let head = format!(
                        "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n",
                        jpeg.len()
                    );
                    viewer.write_all(&[head.as_bytes(), &jpeg, b"\r\n"].concat())?;
                    thread::sleep(Duration::from_secs_f64(1.0 / GreyClip::FPS));
                }
            }
        }
    }
}
