//! Progress bars. They draw only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) fn bar(shown: bool, message: &'static str, pages: usize) -> ProgressBar {
    let template = "{msg:10} {wide_bar} {human_pos}/{human_len} pages, {eta} left";
    styled(shown, message, template, ProgressBar::new(pages as u64))
}

/// For work whose end is not known.
pub(crate) fn counter(shown: bool, message: &'static str) -> ProgressBar {
    styled(shown, message, "{msg:10} {human_pos} in {elapsed}", ProgressBar::no_length())
}

fn styled(shown: bool, message: &'static str, template: &str, bar: ProgressBar) -> ProgressBar {
    if !shown {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style).with_message(message).with_finish(ProgressFinish::AndClear)
}
