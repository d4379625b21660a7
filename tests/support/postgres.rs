//! A private PostgreSQL server for one test. Use it with `#[path = "support/postgres.rs"] mod server;`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// It listens only on a socket in its own folder, and stops when it is dropped.
pub struct Server {
    folder: TempDir,
}

impl Server {
    pub fn start() -> Self {
        Self::start_with("")
    }

    /// `flags` are those of the `postgres` program.
    pub fn start_with(flags: &str) -> Self {
        // Not below the checkout: a socket's path is short, and the server's user must reach it.
        let server = Self { folder: tempfile::tempdir_in("/tmp").unwrap() };
        fs::set_permissions(server.folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
        let settings = format!("-c listen_addresses= -c fsync=off -k {} {flags}", server.folder.path().display());
        succeed(server.tool("initdb").args(["--username=tester", "--auth=trust", "--encoding=UTF8", "--no-sync"]));
        succeed(server.tool("pg_ctl").args(["start", "--wait", "--log=server.log", "-o", &settings]));
        server
    }

    pub fn url(&self) -> String {
        format!("postgresql://tester@/postgres?host={}", self.folder.path().display())
    }

    pub fn client(&self) -> postgres::Client {
        postgres::Client::connect(&self.url(), postgres::NoTls).unwrap()
    }

    fn tool(&self, name: &str) -> Command {
        // PostgreSQL refuses to run as root.
        let is_root = self.folder.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new(if is_root { "setpriv" } else { "env" });
        if is_root {
            command.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
        }
        command.arg(program(name)).current_dir(self.folder.path()).env("PGDATA", "data");
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A panic here would hide the test's own.
        let _ = self.tool("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}

/// Debian keeps the server's programs off the path.
fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let installed = versions.map(|version| version.path().join("bin").join(name)).filter(|path| path.exists());
    installed.max().unwrap_or_else(|| name.into())
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?} failed; scripts/test installs PostgreSQL\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
