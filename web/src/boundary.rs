//! The functions that `page/worker.ts` calls and supplies.
#![allow(unsafe_code)]

use crate::{Reply, Session};
use std::cell::RefCell;
use std::sync::Arc;

// Sound, since the worker only reads the bytes that it is shown, and has copied them when it returns.
#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn progress(done: usize, total: usize);
    safe fn reply(is_file: bool, start: *const u8, length: usize);
}

thread_local! {
    static INBOX: RefCell<Arc<[u8]>> = RefCell::default();
    static SESSION: RefCell<Session> = RefCell::default();
}

/// Makes room for the bytes of the next [`keep`] or [`run`], which the worker writes there.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    INBOX.set(std::iter::repeat_n(0, length).collect());
    INBOX.with_borrow_mut(|inbox| Arc::make_mut(inbox).as_mut_ptr())
}

/// Keeps the bytes as the content of a file.
#[unsafe(no_mangle)]
extern "C" fn keep(id: u32) {
    SESSION.with_borrow_mut(|session| session.keep(id, INBOX.take()));
}

/// Frees a file.
#[unsafe(no_mangle)]
extern "C" fn forget(id: u32) {
    SESSION.with_borrow_mut(|session| session.forget(id));
}

/// Does the job that the bytes describe in JSON.
#[unsafe(no_mangle)]
extern "C" fn run() {
    let report = |done, total| progress(done, total);
    let Reply { json, file } = match serde_json::from_slice::<crate::Job>(&INBOX.take()) {
        Ok(job) => SESSION.with_borrow_mut(|session| job.run(session, &report)),
        Err(cause) => crate::reply::Refused::new(None, cause).into(),
    };
    file.iter().for_each(|file| reply(true, file.as_ptr(), file.len()));
    reply(false, json.as_ptr(), json.len());
}
