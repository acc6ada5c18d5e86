//! `include "file";`

use std::io;
use std::path::{Path, PathBuf};

use super::{Parsed, Parser, fail_with, literal};
use crate::inline::ast::Unit;
use crate::inline::limits::INCLUDE_BYTES;
use crate::inline::token::{File, Kind};

/// Where included files are found, and which have been read.
pub(in crate::inline) struct Includes {
    pub(in crate::inline) directory: PathBuf,
    pub(in crate::inline) read: Vec<PathBuf>,
}

impl Includes {
    /// `None` if the file has been read before, which also ends cycles.
    fn read(&mut self, relative: &Path) -> io::Result<Option<Vec<u8>>> {
        let path = self.directory.join(relative).canonicalize()?;
        if self.read.contains(&path) {
            return Ok(None);
        }
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= INCLUDE_BYTES) {
            let most = INCLUDE_BYTES >> 20;
            return Err(io::Error::other(format!("it is not a file of at most {most} MiB")));
        }
        let bytes = std::fs::read(&path)?;
        self.read.push(path);
        Ok(Some(bytes))
    }
}

impl Parser<'_> {
    /// `from` is the included file that names this one.
    pub(super) fn include(
        &mut self,
        unit: &mut Unit,
        includes: &mut Includes,
        from: Option<&Path>,
    ) -> Parsed<()> {
        self.bump();
        let written = match self.peek() {
            Kind::Literal(text) => literal::string(self.text(text)),
            _ => None,
        };
        let Some(written) = written else {
            return fail_with(
                self.here(),
                "expected a path in quotes",
                "write `include \"file\";`",
            );
        };
        let span = self.bump();
        self.end_declaration();
        // A file names its neighbours, and failing that what the crate would.
        let beside = from.and_then(Path::parent).map(|directory| directory.join(&written));
        let relative =
            beside.filter(|path| includes.directory.join(path).exists()).unwrap_or(written.into());
        let name = relative.display().to_string();
        let bytes = match includes.read(&relative) {
            Ok(None) => return Ok(()),
            Ok(Some(bytes)) if bytes.contains(&0) => {
                return fail_with(span, format!("`{name}` is not UTF-8 text"), "save it as UTF-8");
            }
            Ok(Some(bytes)) => bytes,
            Err(cause) => {
                let help = "the path is relative to the crate's `Cargo.toml`";
                return fail_with(span, format!("cannot read `{name}`: {cause}"), help);
            }
        };
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let range = self.tokens.add_file(File::new(name, text, span))?;
        self.within(range, |this| {
            this.items(unit, includes, Some(&relative));
            Ok(())
        })
    }
}
