//! Starts FFmpeg, and asks it what its bindings cannot: a file's format, and whether the file is whole.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use ffmpeg_next::format::context::Input;
use ffmpeg_next::{ffi, format};

/// The Matroska and AVI demuxers end a truncated file like a whole one, and tell them apart only in their log.
const CUT_SHORT: [&[u8]; 3] = [b"File ended prematurely", b"File is truncated", b"Truncating packet"];

thread_local!(static SAID_CUT_SHORT: Cell<bool> = const { Cell::new(false) });

/// Readies FFmpeg, and takes over its log, which has a line for each frame of a bad stream.
pub(crate) fn start() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // It only fills in a table of messages.
        let _ = ffmpeg_next::init();
        format::network::init();
        // SAFETY: `log` may be called from any thread.
        unsafe { ffi::av_log_set_callback(Some(log)) };
    });
}

/// `Arguments` is C's `va_list`, whose type differs between platforms.
unsafe extern "C" fn log<Arguments>(_: *mut c_void, _level: c_int, template: *const c_char, _: Arguments) {
    // SAFETY: FFmpeg passes the format string of a `printf`.
    let template = unsafe { CStr::from_ptr(template) }.to_bytes();
    if CUT_SHORT.iter().any(|start| template.starts_with(start)) {
        SAID_CUT_SHORT.set(true);
    }
}

/// Gives the result of `read`, and whether a demuxer found its file cut short during it.
pub(super) fn noting_truncation<T>(read: impl FnOnce() -> T) -> (T, bool) {
    SAID_CUT_SHORT.set(false);
    (read(), SAID_CUT_SHORT.get())
}

/// Whether it is a transport stream that ends inside a packet.
pub(super) fn ends_inside_a_packet(input: &Input) -> bool {
    let mut packet_bytes = 0;
    // SAFETY: the context is live, and the call only reads it. Other formats lack the option, and leave the 0.
    unsafe {
        let context = input.as_ptr().cast_mut().cast();
        ffi::av_opt_get_int(
            context,
            c"ts_packetsize".as_ptr(),
            ffi::AV_OPT_SEARCH_CHILDREN,
            &mut packet_bytes,
        )
    };
    packet_bytes > 0 && input.io_size().is_some_and(|size| size % packet_bytes != 0)
}

/// The name of the format that a file with this `start` has, even if it cannot be opened.
pub(super) fn probe(mut start: Vec<u8>) -> Option<String> {
    let buf_size = start.len().try_into().ok()?;
    start.extend([0; ffi::AVPROBE_PADDING_SIZE as usize]);
    let data = ffi::AVProbeData {
        filename: c"".as_ptr(),
        buf: start.as_mut_ptr(),
        buf_size,
        mime_type: std::ptr::null(),
    };
    // SAFETY: the bytes are padded as FFmpeg asks, and a format is one of its static descriptions.
    unsafe {
        let format = ffi::av_probe_input_format(&data, 1).as_ref()?;
        Some(CStr::from_ptr(format.name).to_string_lossy().into_owned())
    }
}
