//! The child process that runs a page's script.

use std::io::{self, Read, Write};

use boa_engine::{Context, JsValue, Source};
use rlimit::Resource;

const CPU_SECONDS: u64 = 2;
const MEMORY_BYTES: u64 = 512 << 20;
const LOOP_ITERATIONS: u64 = 200_000;

/// Reads scripts from standard input, runs them, and prints what the last one wrote or computed.
/// It is what the command in [`crate::Options::script_command`] must call, and it caps the
/// processor time and memory of the whole process.
///
/// # Errors
/// If the caps cannot be set, or standard input is not what `unrender` sends.
pub fn serve_script() -> io::Result<()> {
    for (resource, cap) in [(Resource::CPU, CPU_SECONDS), (Resource::DATA, MEMORY_BYTES), (Resource::CORE, 0)] {
        let cap = cap.min(resource.get()?.1);
        let capped = resource.set(cap, cap);
        // macOS refuses a cap on memory below what its loader has mapped already. The one on time still holds.
        if !(cfg!(target_os = "macos") && resource == Resource::DATA) {
            capped?;
        }
    }
    let mut input = String::new();
    io::stdin().read_to_string(&mut input)?;
    let scripts: Vec<String> = serde_json::from_str(&input)?;
    let mut context = Context::default();
    context.runtime_limits_mut().set_loop_iteration_limit(LOOP_ITERATIONS);
    let mut run = |code: &str| context.eval(Source::from_bytes(code)).ok();
    run(include_str!("window.js"));
    let Some((last, helpers)) = scripts.split_last() else { return Ok(()) };
    helpers.iter().for_each(|helper| drop(run(helper)));
    run("__unrender.begin()");
    let html = run(last).and_then(|_| run("__unrender.end()"));
    let html = html.as_ref().and_then(JsValue::as_string).map(|html| html.to_std_string_lossy());
    io::stdout().write_all(html.unwrap_or_default().as_bytes())
}
