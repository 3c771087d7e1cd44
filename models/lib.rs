//! roshambot's built-in networks, as ONNX files. README.md credits their training data.

#![no_std]

pub static FINDER: &[u8] = include_bytes!("finder.onnx");
pub static READER: &[u8] = include_bytes!("reader.onnx");
pub static FORECASTER: &[u8] = include_bytes!("forecaster.onnx");
