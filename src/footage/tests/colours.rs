//! Colour arrives from every kind of stored source.

use std::path::Path;

use tempfile::TempDir;

use super::{as_image, assert_hues, ffmpeg, hues, owned_colour, quarters};
use crate::footage::{Clip, load_photo};
use roshambot_core::colour::ColourImage;

const STILL: &str = "-loop 1 -i hues.png -frames:v 2 -strict -1";

fn studio(width: u32, height: u32) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    hues(width, height).save(folder.path().join("hues.png")).unwrap();
    folder
}

fn last_picture(path: &Path) -> ColourImage {
    let mut clip = Clip::open(path, None).unwrap();
    let pictures = std::iter::from_fn(|| clip.next_frame().unwrap().map(|frame| owned_colour(frame.picture)));
    pictures.last().unwrap()
}

#[test]
fn photos_and_folders_keep_their_colour_and_grey_ones_have_none() {
    let folder = studio(49, 33);
    assert_hues(last_picture(folder.path()).view(), "a folder");
    let image = hues(49, 33);
    for (form, name) in [(image.to_rgba16().into(), "deep.png"), (image.clone(), "a.jpg"), (image, "a.bmp")] {
        image::DynamicImage::save(&form, folder.path().join(name)).unwrap();
        assert_hues(load_photo(&folder.path().join(name)).unwrap().view(), name);
    }
    as_image(&quarters(8, 8)).to_luma_alpha8().save(folder.path().join("grey.png")).unwrap();
    assert_eq!(load_photo(&folder.path().join("grey.png")).unwrap(), quarters(8, 8).into());
}

#[test]
fn y4m_gives_the_planes_of_each_form() {
    let folder = studio(50, 33);
    for (form, size) in [
        ("yuv420p", Some((25, 17))),
        ("yuv422p", Some((25, 33))),
        ("yuv444p", Some((50, 33))),
        ("yuva444p", Some((50, 33))),
        ("yuv411p", Some((13, 33))),
        ("yuv420p10le", Some((25, 17))),
        ("gray", None),
    ] {
        ffmpeg(folder.path(), &format!("{STILL} -pix_fmt {form} clip.y4m"));
        let picture = last_picture(&folder.path().join("clip.y4m"));
        assert_eq!(picture.view().chroma().map(|[cb, _]| (cb.width(), cb.height())), size, "{form}");
        if size.is_some() {
            assert_hues(picture.view(), form);
        }
    }
}

#[test]
#[cfg(feature = "opencv")]
fn videos_keep_their_colour_upright_and_grey_ones_have_none() {
    let folder = studio(96, 64);
    let turned = "-vf transpose=clock -c:v libx264 -bsf:v h264_metadata=display_orientation=insert:rotate=90";
    for (options, name) in [
        ("-pix_fmt yuv420p", "plain.mp4"),
        ("-pix_fmt yuv420p10le", "deep.mp4"),
        ("-pix_fmt yuv444p -vf scale=192:64,setsar=1/2", "wide.mp4"),
        ("-pix_fmt yuvj422p -c:v mjpeg", "camera.avi"),
        ("-pix_fmt yuyv422 -c:v rawvideo", "raw.avi"),
        ("-pix_fmt rgb24 -c:v png", "rgb.mov"),
        ("-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1 -c:v png", "palette.mov"),
        (&format!("-pix_fmt yuv422p {turned}"), "turned.h264"),
    ] {
        ffmpeg(folder.path(), &format!("{STILL} {options} {name}"));
        let picture = last_picture(&folder.path().join(name));
        assert_eq!((picture.view().width(), picture.view().height()), (96, 64), "{name}");
        assert_hues(picture.view(), name);
    }
    ffmpeg(folder.path(), &format!("{STILL} -pix_fmt gray -c:v ffv1 grey.mkv"));
    assert!(last_picture(&folder.path().join("grey.mkv")).view().chroma().is_none());
}

#[test]
#[cfg(feature = "opencv")]
fn a_full_range_video_and_its_y4m_give_the_same_picture() {
    let folder = studio(96, 64);
    ffmpeg(folder.path(), &format!("{STILL} -pix_fmt yuvj420p clip.mp4"));
    ffmpeg(folder.path(), "-i clip.mp4 -strict -1 clip.y4m");
    assert_eq!(last_picture(&folder.path().join("clip.mp4")), last_picture(&folder.path().join("clip.y4m")));
}
