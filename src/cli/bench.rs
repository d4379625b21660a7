use std::error::Error;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Pages, or folders of pages
    #[arg(required = true)]
    pages: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Box<dyn Error + Send + Sync>> {
    let pages = super::page_trees(&args.pages)?;
    for (index, (a_name, a)) in pages.iter().enumerate() {
        for (b_name, b) in &pages[index + 1..] {
            println!("{a_name}\t{b_name}\t{}", unrender::distance::distance(a, b)?);
        }
    }
    Ok(())
}
