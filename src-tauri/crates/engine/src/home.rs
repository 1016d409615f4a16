//! Kalfa's data folder, and what lies where in it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use kalfa_folder::Folder;
use kalfa_protocol::{Failure, Problem};

use crate::Config;
use crate::diagnostics::OrLog;

/// With less than this free, a failed write is blamed on the disk.
const NEARLY_FULL: u64 = 256 << 10;
const TMP_LIFETIME: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, Debug)]
pub(crate) struct Home(PathBuf);

/// Made if it isn't there.
pub fn data_folder() -> Result<PathBuf, Failure> {
    Home::find(&Config::from_environment()).map(|home| home.0)
}

impl Home {
    pub fn find(config: &Config) -> Result<Self, Failure> {
        let path = config.home.clone().or_else(|| dirs::data_local_dir().map(|local| usual_place(&local)));
        Self::at(&path.ok_or(Problem::DataUnavailable { path: "KALFA_HOME".into() })?)
    }

    pub fn at(path: &Path) -> Result<Self, Failure> {
        let real = create_private(path).and_then(|()| dunce::canonicalize(path));
        real.map(Self).map_err(|error| Self(path.to_owned()).failure(error))
    }

    /// Those for all folders.
    pub fn skills(&self) -> Result<PathBuf, Failure> {
        self.subfolder("skills")
    }

    /// The last one of each name that was removed, and those that are being added.
    pub fn spare_skills(&self) -> Result<PathBuf, Failure> {
        self.subfolder("skills-spare")
    }

    pub fn history(&self) -> PathBuf {
        self.0.join("history.db")
    }

    pub fn undo_store(&self) -> PathBuf {
        self.0.join("undo")
    }

    /// This month's spending and the ceilings, apart from the history.
    pub fn month_file(&self) -> PathBuf {
        self.0.join("month.json")
    }

    pub fn logs(&self) -> Result<PathBuf, Failure> {
        self.subfolder("logs")
    }

    /// `name` may come from the page, so anything but letters and digits is refused.
    pub fn lock_file(&self, name: &str) -> Result<PathBuf, Failure> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Problem::UnknownConversation { conversation: name.to_owned() }.into());
        }
        Ok(self.subfolder("locks")?.join(name))
    }

    /// The home folder that commands see. Each folder has its own, so that caches last.
    pub fn sandbox_home(&self, folder: &Folder) -> Result<PathBuf, Failure> {
        let name = blake3::hash(folder.root().as_os_str().as_encoded_bytes()).to_hex();
        self.subfolder(&format!("sandbox/home/{}", &name[..16]))
    }

    pub fn sandbox_tmp(&self, conversation: &str) -> Result<PathBuf, Failure> {
        self.subfolder(&format!("sandbox/tmp/{conversation}"))
    }

    /// Copies of files that wait for their message.
    pub fn staged(&self) -> Result<PathBuf, Failure> {
        self.subfolder("staged")
    }

    pub fn kept(&self, conversation: &str, kind: &str) -> Result<PathBuf, Failure> {
        self.subfolder(&format!("kept/{conversation}/{kind}"))
    }

    /// Removes what a conversation has beside the log.
    pub fn forget(&self, conversation: &str) {
        for folder in ["kept", "sandbox/tmp"] {
            let path = self.0.join(folder).join(conversation);
            if path.exists() {
                fs::remove_dir_all(path).or_log("removing a conversation's files");
            }
        }
    }

    /// Where the person's tool servers start. In the folder, a file there could decide what they run.
    pub fn tool_servers(&self) -> Result<PathBuf, Failure> {
        self.subfolder("tools")
    }

    /// Removes the `/tmp` of conversations that haven't touched it for a week, and copies that have waited as long.
    pub fn sweep_tmp(&self, in_use: &str) {
        for entry in
            ["sandbox/tmp", "staged"].iter().flat_map(|name| fs::read_dir(self.0.join(name))).flatten().flatten()
        {
            let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > TMP_LIFETIME) && entry.file_name() != in_use {
                fs::remove_dir_all(entry.path())
                    .or_else(|_| fs::remove_file(entry.path()))
                    .or_log("clearing old temporary files");
            }
        }
    }

    /// What commands must not see, wherever it is.
    pub fn private_folders(&self) -> Vec<PathBuf> {
        dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok()).into_iter().chain([self.0.clone()]).collect()
    }

    /// Refuses a folder that overlaps the data. Hiding the data inside it wouldn't hold: a command can rename its parent.
    pub fn open_folder(&self, path: &Path) -> Result<Folder, Failure> {
        let folder = Folder::open(path)?;
        if self.0.starts_with(folder.root()) || folder.root().starts_with(&self.0) {
            return Err(Problem::FolderHoldsData { path: folder.root().display().to_string() }.into());
        }
        Ok(folder)
    }

    /// Names the cause of a failed access to the data.
    pub fn failure(&self, error: impl Display) -> Failure {
        let free = self.0.ancestors().find_map(|path| fs4::available_space(path).ok());
        if free.is_some_and(|free| free < NEARLY_FULL) {
            return Problem::DiskFull.because(error);
        }
        Problem::DataUnavailable { path: self.0.display().to_string() }.because(error)
    }

    fn subfolder(&self, name: &str) -> Result<PathBuf, Failure> {
        let path = self.0.join(name);
        create_private(&path).map_err(|error| self.failure(error))?;
        Ok(path)
    }
}

/// On Windows, `kalfa` is also where the program is installed. Data that is already there stays.
fn usual_place(local: &Path) -> PathBuf {
    let plain = local.join("kalfa");
    let is_taken = cfg!(windows) && !["history.db", "month.json"].iter().any(|name| plain.join(name).exists());
    if is_taken { local.join("app.kalfa.desktop").join("data") } else { plain }
}

/// For the name of something damaged that is set aside.
pub(crate) fn time_stamp() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S%.3f").to_string()
}

fn create_private(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
