//! Files, which are replaced in one step.

use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::{Save, SaveError};

const MAX_FILE_BYTES: u64 = 4 << 30;

impl Save {
    /// Writes it to a file: as JSON if the extension is `.json`, and otherwise as binary. Whatever
    /// happens, the file is then either as it was or all new.
    ///
    /// # Errors
    ///
    /// [`SaveError::File`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let bytes = if is_json { self.to_json().into_bytes() } else { self.to_bytes() };
        let written =
            within_the_limit(bytes.len() as u64).and_then(|()| stage(path, &bytes)?.commit());
        written.map_err(|cause| SaveError::File { path: path.into(), cause })
    }

    /// Reads a file in either format.
    ///
    /// # Errors
    ///
    /// [`SaveError::File`], and those of [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = std::fs::File::open(path).and_then(|file| {
            within_the_limit(file.metadata()?.len())?;
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)
        });
        read.map_err(|cause| SaveError::File { path: path.into(), cause })?;
        Self::from_bytes(&bytes)
    }
}

fn within_the_limit(bytes: u64) -> io::Result<()> {
    let refusal = || io::Error::other("it is larger than the limit of 4 GiB");
    (bytes <= MAX_FILE_BYTES).ok_or_else(refusal)
}

/// Writes what is to take the place of a file, once it is committed.
pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<AtomicWriteFile> {
    // To replace a file takes only the right to write to its folder.
    if path.metadata().is_ok_and(|it| it.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A symbolic link would itself be replaced.
    let mut file = AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.into()))?;
    file.write_all(bytes).map(|()| file)
}
