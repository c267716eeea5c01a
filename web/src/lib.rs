//! The engine of the web page. It turns a [`Job`] into a request, and the result into what the page shows or saves.
//!
//! `page/protocol.ts` has the same messages as TypeScript.

#[cfg(target_arch = "wasm32")]
mod boundary;
mod catalogue;
mod curve;
mod job;
mod models;
mod point;
mod ranking;
mod reply;
mod session;

pub use job::Job;
pub use reply::Reply;
pub use session::Session;
