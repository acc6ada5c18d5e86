//! The directives of CLRX's dialect.
//!
//! `program` chooses the format and moves between kernels and sections; `settings`, `arguments`
//! and `notes` collect what is said of each kernel. At the end, `header` computes the headers as
//! clrxasm does, and `layout` builds the code object.

mod arguments;
mod general;
mod gpu;
mod header;
mod layout;
mod notes;
mod number;
mod owners;
mod program;
mod scopes;
mod settings;

use gcn_object::{Argument, CatalystOptions, CloverArgument, Details, UserData};

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, excerpt};
use super::origin::Site;
use super::sections::SectionId;
use crate::suggest::did_you_mean;
use gpu::Gpu;
use header::Setup;
pub(super) use number::odd_number;
pub(super) use scopes::{Scopes, join_paths};
pub(crate) use settings::{FIELDS as HEADER_FIELDS, Takes};

/// The names that a misspelt directive is compared with.
pub(super) fn directives() -> Vec<&'static str> {
    let listed = [program::NAMES, general::NAMES, settings::NAMES].into_iter().flatten().copied();
    listed.chain(settings::tabled_names()).collect()
}

/// CLRX's binary formats, numbered as `.get_format` gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Container {
    Catalyst,
    Gallium,
    Raw,
    Amdcl2,
    Rocm,
}

/// What the directives have said.
#[derive(Debug, Default)]
pub(super) struct Clrx {
    container: Option<Container>,
    gpu: Option<&'static Gpu>,
    is_64bit: Option<bool>,
    llvm_version: Option<u32>,
    /// `.policy`: from 200 on, every `.sgprsnum` includes VCC and the other extras.
    policy: Option<i64>,
    /// `.hsalayout`: AMDCL2's kernels are labels in one section.
    shares_code: bool,
    /// `.newbinfmt`: ROCm's kernels have metadata.
    has_metadata: bool,
    /// `.llvm10binfmt` and `.metadatav3`: they have descriptors, and their arguments offsets.
    has_descriptors: bool,
    details: Details,
    kernels: Vec<Declared>,
    current: Option<usize>,
    /// The kernels that each open `.kcode` gives its code to.
    open_owners: Vec<Vec<usize>>,
    /// The offsets in the code at which those change. None stands for the kernel around it.
    owners: Vec<(usize, Option<Vec<usize>>)>,
}

impl Clrx {
    /// Whether the source has a header of its own, and so is no kernel's body.
    pub(super) fn declares_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }
}

/// The directive that has opened the list at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Block {
    #[default]
    None,
    Config,
    /// Gallium's `.args`.
    Arguments,
    /// Gallium's `.proginfo`.
    Registers,
    /// One of Catalyst's notes, by its type.
    Note(u32),
}

/// The switches of AMDCL2's `.config`. Each loads the user SGPRs of those before it too.
#[derive(Clone, Copy)]
enum Use {
    Args,
    Setup,
    Enqueue,
    Generic,
}

/// A `.kernel`.
#[derive(Clone, Debug, Default)]
struct Declared {
    name: String,
    site: Site,
    block: Block,
    has_config: bool,
    /// `.hsaconfig` in place of `.config`.
    is_hsa_config: bool,
    setup: Setup,
    /// Gallium's `.hsa_*`, which add to `setup` in the header.
    hsa_setup: Setup,
    /// Fields of `amd_kernel_code_t`, by name.
    fields: Vec<(&'static str, i64)>,
    /// Whether there is each [`Use`].
    uses: [bool; 4],
    arguments: Vec<Argument>,
    required_workgroup: Option<[u32; 3]>,
    workgroup_hint: Option<[u32; 3]>,
    max_workgroup: Option<u32>,
    vector_type_hint: String,
    clover_arguments: Vec<CloverArgument>,
    clover_registers: Vec<[u32; 2]>,
    spilled: [u32; 2],
    user_data: Vec<UserData>,
    catalyst: CatalystOptions,
    /// Catalyst's notes, by type.
    notes: Vec<(u32, SectionId)>,
    /// Its own sections, by their directives.
    sections: Vec<(&'static str, SectionId)>,
}

impl Declared {
    fn uses(&self, switch: Use) -> bool {
        self.uses[switch as usize]
    }

    fn section(&self, name: &str) -> Option<SectionId> {
        self.sections.iter().find(|(own, _)| *own == name).map(|&(_, id)| id)
    }
}

impl Assembler<'_> {
    /// Carries out a directive, whose name is in small letters, if it is one of this dialect's.
    pub(super) fn clrx_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        Ok(self.note_directive(name, cursor)?
            || self.program_directive(name, cursor)?
            || self.general_directive(name, cursor)?
            || self.kernel_setting(name, cursor)?)
    }

    /// Decides `.if` followed by `kind`, if it is one of this dialect's.
    pub(super) fn clrx_condition(
        &mut self,
        kind: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Option<bool>> {
        let (question, wanted) = kind.strip_prefix('n').map_or((kind, true), |rest| (rest, false));
        let answer = match question {
            "gpu" => self.is_gpu(cursor)?,
            "arch" => gpu::architecture(cursor)? == self.gpu()?.architecture(),
            "fmt" => program::container(cursor)? == self.container(),
            "64" | "32" if wanted => self.is_64bit() == (question == "64"),
            _ => return Ok(None),
        };
        Ok(Some(answer == wanted))
    }

    fn unsigned(&mut self, cursor: &mut Cursor<'_>, most: u32, what: &str) -> Parsed<u32> {
        Ok(self.integer_in(cursor, 0..=most.into(), what)? as u32)
    }

    /// Any 32 bits, with or without a sign.
    fn dword(&mut self, cursor: &mut Cursor<'_>) -> Parsed<u32> {
        Ok(self.integer_in(cursor, i32::MIN.into()..=u32::MAX.into(), "the value")? as u32)
    }

    /// So many values, with commas between them.
    fn dwords<const N: usize>(&mut self, cursor: &mut Cursor<'_>) -> Parsed<[u32; N]> {
        let mut values = [0; N];
        for (index, value) in values.iter_mut().enumerate() {
            if index > 0 {
                cursor.expect(b',')?;
            }
            *value = self.dword(cursor)?;
        }
        Ok(values)
    }
}

/// Reads one of the names, in letters of any size, and gives its value.
fn choice<T: Copy>(cursor: &mut Cursor<'_>, what: &str, names: &[(&str, T)]) -> Parsed<T> {
    Ok(names[choose(cursor, what, names.len(), &|index| names[index].0)?].1)
}

/// The work of [`choice`], which is compiled again for each type of value.
fn choose<'a>(
    cursor: &mut Cursor<'_>,
    what: &str,
    count: usize,
    name: &dyn Fn(usize) -> &'a str,
) -> Parsed<usize> {
    let start = cursor.position();
    let word = cursor.name(what)?.to_ascii_lowercase();
    (0..count).find(|&index| name(index) == word).ok_or_else(|| {
        let all: Vec<_> = (0..count).map(name).collect();
        let help =
            did_you_mean(&word, &all).unwrap_or_else(|| format!("it is one of {}", all.join(", ")));
        Fault::new(cursor.since(start), format!("expected {what}, found `{}`", excerpt(&word)))
            .help(help)
    })
}

/// Passes the comma before an optional value, and tells whether that value is there.
fn has_value(cursor: &mut Cursor<'_>) -> bool {
    cursor.eat(b',') && !cursor.is_at_end() && cursor.peek() != b','
}
