//! The threads that all parallel work runs on.
//!
//! A forked child has none of its parent's threads, and would wait for ever on rayon's global pool. So that pool is
//! never used, and each process starts its own.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, PoisonError};

/// This process's pool. The lock is taken only under the GIL, so no fork can find it held.
pub fn get(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut slot, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    match *slot {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => {
            let pool = ThreadPoolBuilder::new().build().map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
            Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
        }
    }
}

/// Does `work` on all cores, without the GIL.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = get(py)?;
    Ok(py.detach(|| pool.install(work)))
}
