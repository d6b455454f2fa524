//! Reading users' text and writing files atomically.

use std::path::Path;

use crate::Error;

/// Reads a source file in its normalised form. An error names the file, the place and the cause.
pub fn read_source(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| Error::io(path, &error))?;
    Ok(murphy_formats::text::normalise(&text))
}

/// Writes `bytes` to `path`, making its folder if need be. The name holds either what it held
/// before or all of the bytes, whatever happens.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    let attempt = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        std::io::Write::write_all(&mut file, bytes)?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| Error::io(path, &error))
}
