//! The driver's buffers, mapped into memory.

use std::io;
use std::sync::Arc;

use v4l::device::Handle;
use v4l::v4l_sys::{
    V4L2_BUF_FLAG_TSTAMP_SRC_MASK, V4L2_BUF_FLAG_TSTAMP_SRC_SOE, v4l2_buffer, v4l2_requestbuffers,
};
use v4l::v4l2::vidioc::{self, _IOC_TYPE};

use super::ioctl::{CAPTURE, ioctl};
use crate::footage::buffer::{Buffer, Lender};
use crate::footage::layout::Layout;

/// Up to three are on loan, and the driver needs the rest to lose no frame. The queue is emptied at every
/// frame, so its depth adds no delay.
pub(super) const SLOTS: u32 = 6;

const MAPPED: u32 = v4l::Memory::Mmap as u32;

struct Mapping {
    start: *mut libc::c_void,
    length: usize,
}

// SAFETY: the mapping is only ever read, and belongs to no thread.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `mmap` returned, and no slice of it outlives the ring.
        unsafe { libc::munmap(self.start, self.length) };
    }
}

/// A running stream. The driver stops it when the mappings are gone and the device is closed.
pub(super) struct Ring(Arc<Slots>);

/// Private, so that a slot is read and given back only by its one owner: a `Filled`, or the `Buffer` that it was
/// lent to.
struct Slots {
    mappings: Vec<Mapping>,
    handle: Arc<Handle>,
}

/// A slot that the driver has filled, and leaves alone until this is dropped.
pub(super) struct Filled {
    /// `None` once it has been lent on.
    slots: Option<Arc<Slots>>,
    info: v4l2_buffer,
}

impl Filled {
    pub fn info(&self) -> v4l2_buffer {
        self.info
    }

    pub fn bytes(&self) -> &[u8] {
        let bytes = self.slots.as_ref().map_or(&[][..], |slots| slots.bytes(self.info.index as usize));
        bytes.get(..self.info.bytesused as usize).unwrap_or(bytes)
    }

    pub fn lend_to(mut self, buffer: &mut Buffer, layout: Layout) {
        if let Some(slots) = self.slots.take() {
            buffer.lend(slots, self.info.index as usize, layout);
        }
    }
}

impl Drop for Filled {
    fn drop(&mut self) {
        if let Some(slots) = &self.slots {
            slots.give_back(self.info.index as usize);
        }
    }
}

impl Ring {
    pub fn start(handle: Arc<Handle>) -> io::Result<Self> {
        // SAFETY: REQBUFS takes a `v4l2_requestbuffers`.
        let granted = unsafe {
            ioctl(&handle, vidioc::VIDIOC_REQBUFS, |request: &mut v4l2_requestbuffers| {
                request.count = SLOTS;
                request.type_ = CAPTURE;
                request.memory = MAPPED;
            })?
        };
        let mut ring = Slots { mappings: Vec::new(), handle };
        for slot in 0..granted.count {
            let buffer = ring.call(vidioc::VIDIOC_QUERYBUF, slot)?;
            let length = buffer.length as usize;
            let fd = ring.handle.fd();
            // SAFETY: `offset` is the member for mapped buffers, and the kernel chooses the address.
            let start = unsafe {
                let offset = buffer.m.offset as libc::off_t;
                v4l::v4l2::mmap(std::ptr::null_mut(), length, libc::PROT_READ, libc::MAP_SHARED, fd, offset)?
            };
            ring.mappings.push(Mapping { start, length });
            ring.call(vidioc::VIDIOC_QBUF, slot)?;
        }
        // SAFETY: STREAMON takes the buffer type.
        unsafe { ioctl(&ring.handle, vidioc::VIDIOC_STREAMON, |kind: &mut u32| *kind = CAPTURE)? };
        Ok(Self(Arc::new(ring)))
    }

    /// Whether the driver stamps the start of a frame. Otherwise it stamps the last packet.
    pub fn stamps_frame_start(&self) -> io::Result<bool> {
        let source = self.0.call(vidioc::VIDIOC_QUERYBUF, 0)?.flags & V4L2_BUF_FLAG_TSTAMP_SRC_MASK;
        Ok(source == V4L2_BUF_FLAG_TSTAMP_SRC_SOE)
    }

    /// Waits for a frame or a fault, and returns whether one came.
    pub fn wait(&self, timeout_ms: i32) -> io::Result<bool> {
        match self.0.handle.poll(libc::POLLIN, timeout_ms) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(false),
            result => Ok(result? > 0),
        }
    }

    /// The oldest filled buffer.
    pub fn take(&self) -> io::Result<Option<Filled>> {
        match self.0.call(vidioc::VIDIOC_DQBUF, 0) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            result => result.map(|info| Some(Filled { slots: Some(Arc::clone(&self.0)), info })),
        }
    }
}

impl Slots {
    fn call(&self, request: _IOC_TYPE, slot: u32) -> io::Result<v4l2_buffer> {
        // SAFETY: QUERYBUF, QBUF and DQBUF, the only requests passed in, take a `v4l2_buffer`.
        unsafe {
            ioctl(&self.handle, request, |buffer: &mut v4l2_buffer| {
                buffer.index = slot;
                buffer.type_ = CAPTURE;
                buffer.memory = MAPPED;
            })
        }
    }
}

impl Lender for Slots {
    fn bytes(&self, slot: usize) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and the driver does not write to a slot that is out of
        // its queue. Only the slot's owner calls this, and it queues the slot again only when it is dropped.
        let bytes =
            |mapping: &Mapping| unsafe { std::slice::from_raw_parts(mapping.start.cast(), mapping.length) };
        self.mappings.get(slot).map_or(&[], bytes)
    }

    fn give_back(&self, slot: usize) {
        // It fails only when the device has gone, which the next `take` reports.
        let _ = self.call(vidioc::VIDIOC_QBUF, slot as u32);
    }
}
