//! `.include` and `.incbin`.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, Span, excerpt};
use super::input::Reader;
use super::options::read_file;
use super::origin::{FileId, Reason};
use super::scan::Scanner;
use super::{Source, limits};

/// Opening a file counts as this many bytes of work.
const COST_OF_OPENING: u64 = 4096;

#[derive(Debug, Default)]
pub(super) struct Includes {
    /// Every file that has been read.
    pub(super) paths: Vec<PathBuf>,
    listed: FxHashSet<PathBuf>,
    /// Those with text, by their canonical paths.
    sources: FxHashMap<PathBuf, FileId>,
}

impl Assembler<'_> {
    pub(super) fn include(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let (path, span) = self.find_file(cursor)?;
        cursor.expect_end()?;
        let unreadable = |error| cannot_read(&path, span, error);
        let canonical = path.canonicalize().map_err(unreadable)?;
        let is_new = !self.includes.sources.contains_key(&canonical);
        let file = match self.includes.sources.get(&canonical) {
            Some(&file) => file,
            None => {
                let file = self.sources.add(Source::read(&path).map_err(unreadable)?);
                self.check_is_text(file)?;
                *self.includes.sources.entry(canonical).or_insert(file)
            }
        };
        if self.input.count_open(file) >= limits::SELF_INCLUSIONS {
            let fault = Fault::limit(
                "this file includes itself without end",
                format_args!("{} levels", limits::SELF_INCLUSIONS),
            );
            return Err(fault
                .at(span)
                .help("break the cycle of includes, or guard the file with `.ifndef`".to_owned()));
        }
        self.enter(file, Reason::Include, Reader::File(file, Scanner::at(0)))?;
        if is_new {
            self.warn_of_preprocessor(file);
        }
        Ok(())
    }

    /// `.incbin "FILE", SKIP, COUNT`.
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let (path, span) = self.find_file(cursor)?;
        let bytes = read_file(&path).map_err(|error| cannot_read(&path, span, error))?;
        self.input.bytes += bytes.len() as u64;
        let mut part = &bytes[..];
        if cursor.eat(b',') && cursor.peek() != b',' {
            part = &part[self.integer_in(
                cursor,
                0..=part.len() as i64,
                "the number of bytes to skip",
            )? as usize..];
        }
        if cursor.eat(b',') {
            part = &part[..self.count(cursor)?.min(part.len() as u64) as usize];
        }
        self.emit_data(part, 1)
    }

    /// Looks beside the file at hand, then in the folders of `-I`, then in the working folder.
    fn find_file(&mut self, cursor: &mut Cursor<'_>) -> Parsed<(PathBuf, Span)> {
        let start = cursor.position();
        // Files from Windows separate folders with backslashes.
        let name = cursor.quoted()?.replace("\\\\", "/").replace('\\', "/");
        let span = cursor.since(start);
        self.input.bytes += COST_OF_OPENING;
        let beside = [self.sources.file_of(self.site), FileId::INPUT]
            .map(|file| self.sources.file(file).folder.as_path());
        let listed = self.options.include_dirs.iter().map(PathBuf::as_path);
        let folders = [beside[0]].into_iter().chain(listed).chain([beside[1], Path::new("")]);
        let Some(path) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file())
        else {
            let help = "name its folder with `-I`, or in `include_dirs`".to_owned();
            return Err(Fault::new(span, format!("cannot find the file `{}`", excerpt(&name)))
                .help(help)
                .fatal());
        };
        if self.includes.listed.insert(path.clone()) {
            self.includes.paths.push(path.clone());
        }
        Ok((path, span))
    }

    /// Refuses a binary file or one in UTF-16, whose every line would be an error.
    pub(super) fn check_is_text(&self, file: FileId) -> Parsed {
        const SAMPLE: usize = 64;
        let file = self.sources.file(file);
        if file.text.bytes().take(SAMPLE).filter(|&byte| byte == 0).count() < 2 {
            return Ok(());
        }
        let message =
            format!("`{}` has NUL bytes: it is a binary file, or text in UTF-16", file.name);
        Err(Fault::statement(message).help("save the source as UTF-8".to_owned()).fatal())
    }
}

fn cannot_read(path: &Path, span: Span, error: std::io::Error) -> Fault {
    Fault::new(span, format!("cannot read `{}`: {error}", path.display())).fatal()
}
