//! Two searches side by side, of which the first to settle the question wins.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use crate::limits::cancel_thread_on;

/// How often Z3 is interrupted, until it stops.
const POLL: Duration = Duration::from_millis(2);
/// Z3 recurses on terms, so its threads get as much stack as a main thread has.
const STACK: usize = 8 << 20;

/// Runs each runner on a thread of its own, and shows the results to `judge` as they arrive, until
/// it accepts one. The other runner is then interrupted, and its Z3 context ends with its thread.
pub(crate) fn race<T: Send, R>(
    runners: [&(dyn Fn() -> T + Sync); 2],
    judge: impl FnMut(T) -> Option<R>,
) -> std::io::Result<Option<R>> {
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        let started = runners.map(|runner| {
            let (sender, (racing, race_ends)) = (sender.clone(), mpsc::channel::<()>());
            let is_over = move || race_ends.recv().is_err();
            let run = move || interruptible(is_over, move || _ = sender.send(runner()));
            thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run).map(|_| racing)
        });
        drop(sender);
        let _racing = started.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(results.iter().find_map(judge))
    })
}

/// Runs `work`, while another thread waits in `should_stop`. If that returns true, every budget of
/// this thread runs out, and its Z3 is interrupted.
pub(super) fn interruptible(should_stop: impl FnOnce() -> bool + Send, work: impl FnOnce()) {
    let stopped = &Arc::new(AtomicBool::new(false));
    cancel_thread_on(stopped);
    let context = z3::Context::thread_local();
    let handle = &context.handle();
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            if should_stop() {
                stopped.store(true, Ordering::Relaxed);
                // Again and again, because an interrupt between two checks is lost.
                handle.interrupt();
                while finished.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                    handle.interrupt();
                }
            }
        });
        work();
    });
}
