//! The progress bar. It draws only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(super) fn bar(shown: bool, message: &'static str, pages: usize) -> ProgressBar {
    if !shown {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {human_pos}/{human_len} pages, {eta} left").expect("the template is valid");
    ProgressBar::new(pages as u64).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear)
}
