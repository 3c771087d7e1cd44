//! The driver's buffers, mapped into memory.

use std::io;
use std::sync::Arc;

use v4l::device::Handle;
use v4l::v4l_sys::{v4l2_buffer, v4l2_requestbuffers};
use v4l::v4l2::vidioc::{self, _IOC_TYPE};

use super::{CAPTURE, ioctl};
use crate::camera::buffer::Lender;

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
pub(super) struct Ring {
    slots: Vec<Mapping>,
    handle: Arc<Handle>,
}

impl Ring {
    pub fn start(handle: Arc<Handle>) -> io::Result<Self> {
        // SAFETY: REQBUFS takes a `v4l2_requestbuffers`.
        let granted = unsafe {
            ioctl(&handle, vidioc::VIDIOC_REQBUFS, |request: &mut v4l2_requestbuffers| {
                (request.count, request.type_, request.memory) = (SLOTS, CAPTURE, MAPPED);
            })?
        };
        let mut ring = Self { slots: Vec::new(), handle };
        for slot in 0..granted.count {
            let buffer = ring.call(vidioc::VIDIOC_QUERYBUF, slot)?;
            let (length, fd) = (buffer.length as usize, ring.handle.fd());
            // SAFETY: `offset` is the member for mapped buffers, and the kernel chooses the address.
            let start = unsafe {
                let offset = buffer.m.offset as libc::off_t;
                v4l::v4l2::mmap(std::ptr::null_mut(), length, libc::PROT_READ, libc::MAP_SHARED, fd, offset)?
            };
            ring.slots.push(Mapping { start, length });
            ring.call(vidioc::VIDIOC_QBUF, slot)?;
        }
        // SAFETY: STREAMON takes the buffer type.
        unsafe { ioctl(&ring.handle, vidioc::VIDIOC_STREAMON, |kind: &mut u32| *kind = CAPTURE)? };
        Ok(ring)
    }

    /// Waits for a frame or a fault, and returns whether one came.
    pub fn wait(&self, timeout_ms: i32) -> io::Result<bool> {
        match self.handle.poll(libc::POLLIN, timeout_ms) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(false),
            result => Ok(result? > 0),
        }
    }

    /// The oldest filled buffer. It is on loan until it is given back.
    pub fn take(&self) -> io::Result<Option<v4l2_buffer>> {
        match self.call(vidioc::VIDIOC_DQBUF, 0) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            result => result.map(Some),
        }
    }

    fn call(&self, request: _IOC_TYPE, slot: u32) -> io::Result<v4l2_buffer> {
        // SAFETY: QUERYBUF, QBUF and DQBUF, the only requests passed in, take a `v4l2_buffer`.
        unsafe {
            ioctl(&self.handle, request, |buffer: &mut v4l2_buffer| {
                (buffer.index, buffer.type_, buffer.memory) = (slot, CAPTURE, MAPPED);
            })
        }
    }
}

impl Lender for Ring {
    fn bytes(&self, slot: usize) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and the driver does not write to a slot on loan.
        let bytes =
            |mapping: &Mapping| unsafe { std::slice::from_raw_parts(mapping.start.cast(), mapping.length) };
        self.slots.get(slot).map_or(&[], bytes)
    }

    fn give_back(&self, slot: usize) {
        // It fails only when the device has gone, which the next `take` reports.
        let _ = self.call(vidioc::VIDIOC_QBUF, slot as u32);
    }
}
