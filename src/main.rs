/// A page is many small allocations, which the system allocator serves slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let itself = std::env::current_exe().into_iter().map(Into::into).collect();
    unrender::cli::main(std::env::args_os(), itself)
}
