//! `replay --annotate`: a copy of the video that shows the box, the evidence and the moment of commitment.

#[cfg(feature = "opencv")]
mod overlay;
#[cfg(feature = "opencv")]
mod video;

#[cfg(feature = "opencv")]
pub(crate) use video::Annotator;
#[cfg(not(feature = "opencv"))]
pub(crate) use without_opencv::Annotator;

#[cfg(not(feature = "opencv"))]
mod without_opencv {
    use std::path::Path;

    use crate::picture::Frame;
    use crate::pipeline::Step;

    /// Cannot be made in this build.
    pub(crate) enum Annotator {}

    impl Annotator {
        pub fn create(_path: &Path, _source: &Path) -> anyhow::Result<Self> {
            anyhow::bail!("this build cannot write video; rebuild it with the `opencv` feature")
        }

        pub fn add(&mut self, _frame: Frame<'_>, _step: &Step) -> anyhow::Result<()> {
            match *self {}
        }

        pub fn finish(self) -> anyhow::Result<()> {
            match self {}
        }
    }
}
