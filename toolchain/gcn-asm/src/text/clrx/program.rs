//! The directives that concern the whole program: its format, its kernels and their sections.

use gcn_object::{CloverLayout, DriverBuild, Format};

use super::{Block, Container, Declared, choice};
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};
use crate::text::limits;
use crate::text::sections::Kind;
use crate::text::value::Value;

#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    ".32bit", ".64bit", ".acl_version", ".amd", ".amdcl2", ".arch", ".arch_minor", ".arch_stepping",
    ".args", ".bssdata", ".compile_options", ".config", ".control_directive", ".driver_info",
    ".driver_version", ".format", ".gallium", ".get_arch", ".get_driver_version", ".get_gpu",
    ".get_llvm_version", ".globaldata", ".gpu", ".hsaconfig", ".hsalayout", ".kcode", ".kcodeend",
    ".kernel", ".llvm_version", ".main", ".metadata", ".newbinfmt", ".proginfo", ".rawcode",
    ".rocm", ".rwdata", ".setup",
];

/// The release of CLRX whose behaviour this is.
const VERSION: i64 = 109;
/// The first LLVM that tells Mesa how many registers are spilled.
pub(super) const LLVM_3_9: u32 = 30900;
/// The first LLVM with which Mesa's kernels have an `amd_kernel_code_t`.
pub(super) const LLVM_4: u32 = 40000;

pub(super) fn container(cursor: &mut Cursor<'_>) -> Parsed<Container> {
    use Container::*;
    let names = [
        ("amd", Catalyst),
        ("catalyst", Catalyst),
        ("amdcl2", Amdcl2),
        ("gallium", Gallium),
        ("rocm", Rocm),
        ("raw", Raw),
    ];
    choice(cursor, "a format", &names)
}

impl Assembler<'_> {
    /// What the source names; else what the options ask for; else clrxasm's default.
    pub(super) fn container(&self) -> Container {
        self.clrx.container.unwrap_or(match self.options.format {
            Some(Format::Amdcl2) => Container::Amdcl2,
            Some(Format::Clover | Format::CloverOld) => Container::Gallium,
            Some(format) if format.is_hsa() => Container::Rocm,
            None if self.options.raw && self.clrx.kernels.is_empty() => Container::Raw,
            _ => Container::Catalyst,
        })
    }

    pub(super) fn is_64bit(&self) -> bool {
        self.clrx.is_64bit.unwrap_or(self.options.is_64bit)
    }

    pub(super) fn llvm_version(&self) -> u32 {
        let usual = if self.options.format == Some(Format::CloverOld) { LLVM_3_9 } else { 60000 };
        self.clrx.llvm_version.or(self.options.llvm_version).unwrap_or(usual)
    }

    /// For Gallium, it is Mesa's version.
    pub(super) fn driver_version(&self) -> u32 {
        let stated = self.clrx.details.driver_build.map(DriverBuild::number);
        self.options.driver_version.or(stated).unwrap_or(match self.container() {
            Container::Gallium if self.llvm_version() < LLVM_4 => {
                CloverLayout::Mesa13.mesa_version()
            }
            Container::Gallium => 180_000,
            Container::Catalyst => DriverBuild::CATALYST.number(),
            _ => DriverBuild::AMDCL2.number(),
        })
    }

    /// Whether each kernel has a section of code to itself, and not a label in the common one.
    pub(super) fn has_own_code(&self) -> bool {
        match self.container() {
            Container::Catalyst => true,
            container => container == Container::Amdcl2 && !self.clrx.shares_code,
        }
    }

    pub(super) fn program_directive(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<bool> {
        let container = self.container();
        let in_kernel = self.clrx.current.is_some();
        match name {
            ".amd" => self.set_container(Container::Catalyst)?,
            ".amdcl2" => self.set_container(Container::Amdcl2)?,
            ".gallium" => self.set_container(Container::Gallium)?,
            ".rocm" => self.set_container(Container::Rocm)?,
            ".rawcode" => self.set_container(Container::Raw)?,
            ".format" => self.set_container(self::container(cursor)?)?,
            ".32bit" | ".64bit" => self.clrx.is_64bit = Some(name == ".64bit"),
            ".gpu" => self.name_gpu(cursor)?,
            ".arch" => self.name_architecture(cursor)?,
            ".arch_minor" | ".arch_stepping" => {
                let value = self.unsigned(cursor, u16::MAX.into(), "a part of a version")?;
                self.clrx.details.isa_override[usize::from(name != ".arch_minor")] = Some(value);
            }
            ".driver_version" => {
                let number = self.unsigned(cursor, u32::MAX, "the driver's version")?;
                self.clrx.details.driver_build = Some(DriverBuild::from_number(number));
            }
            ".llvm_version" => {
                self.clrx.llvm_version = Some(self.unsigned(cursor, u32::MAX, "LLVM's version")?)
            }
            ".policy" => self.clrx.policy = Some(self.integer(cursor)?),
            ".compile_options" => self.clrx.details.compile_options = cursor.text()?,
            ".acl_version" => self.clrx.details.compiler = Some(cursor.text()?),
            ".driver_info" => {
                let text = cursor.text()?;
                self.clrx.details.driver_build = DriverBuild::named_in(&text);
                self.clrx.details.compiler = Some(text);
            }
            ".hsalayout" if !self.clrx.kernels.is_empty() => {
                return Err(
                    Fault::statement("`.hsalayout` must come before the first `.kernel`").fatal()
                );
            }
            ".hsalayout" => self.clrx.shares_code = true,
            ".newbinfmt" => self.clrx.has_metadata = true,
            ".llvm10binfmt" | ".metadatav3" => {
                (self.clrx.has_metadata, self.clrx.has_descriptors) = (true, true)
            }
            ".printf" => self.printf_format(cursor)?,
            // The GPU and the format decide these.
            ".eflags" | ".fkernel" | ".target" | ".tripple" | ".md_version" | ".nosectdiffs" => {
                _ = cursor.take_rest()
            }
            _ if name.starts_with(".get_") => return self.get(name, cursor),

            ".kernel" => self.open_kernel(cursor)?,
            ".main" | ".inner" => self.leave_kernel(".text", Kind::Code)?,
            ".config" | ".hsaconfig" => {
                let kernel = self.open_block(name, Block::Config)?;
                let is_hsa = name == ".hsaconfig";
                if std::mem::replace(&mut kernel.has_config, true) && kernel.is_hsa_config != is_hsa
                {
                    return Err(Fault::statement("a kernel has either `.config` or `.hsaconfig`"));
                }
                kernel.is_hsa_config = is_hsa;
            }
            ".args" if container == Container::Gallium => {
                _ = self.open_block(name, Block::Arguments)?
            }
            ".proginfo" if container == Container::Gallium => {
                _ = self.open_block(name, Block::Registers)?
            }
            ".kcode" => self.open_owners(cursor)?,
            ".kcodeend" => self.close_owners()?,

            ".section" if cursor.peek_word() == ".bss" && cursor.rest().contains("align") => {
                cursor.word();
                return self.program_directive(".bssdata", cursor);
            }
            ".section" if [".text", ".data"].contains(&cursor.peek_word()) => {
                let section = cursor.word();
                cursor.take_rest();
                return self.program_directive(section, cursor);
            }
            ".text" if in_kernel && self.has_own_code() => self.own_section(".text", Kind::Code)?,
            ".text" => self.leave_kernel(".text", Kind::Code)?,
            ".globaldata" | ".rodata" => self.leave_kernel(".rodata", Kind::Constant)?,
            ".data" if in_kernel && container == Container::Catalyst => {
                self.own_section(".data", Kind::Unloaded)?
            }
            ".data" | ".rwdata" => self.leave_kernel(".data", Kind::Variable)?,
            ".bssdata" => {
                self.leave_kernel(".bss", Kind::Zeroed)?;
                if cursor.peek_word().eq_ignore_ascii_case("align") {
                    cursor.word();
                    cursor.expect(b'=')?;
                    let alignment = self.power_of_two(cursor, 1..=1 << 16)?;
                    self.sections.align(1 << alignment)?;
                }
            }
            ".metadata" if container == Container::Rocm => {
                self.leave_kernel(name, Kind::Unloaded)?
            }
            ".metadata" => self.own_section(".metadata", Kind::Unloaded)?,
            ".setup" => self.own_section(".setup", Kind::Unloaded)?,
            ".header" => self.own_section(".header", Kind::Unloaded)?,
            ".control_directive" => self.own_section(".control_directive", Kind::Unloaded)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set_container(&mut self, container: Container) -> Parsed {
        if container != self.container() && !self.clrx.kernels.is_empty() {
            return Err(
                Fault::statement("the format must be named before the first `.kernel`").fatal()
            );
        }
        self.clrx.container = Some(container);
        Ok(())
    }

    /// `.get_arch SYMBOL` and its kin.
    fn get(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let value = match name {
            ".get_arch" => self.gpu()?.architecture().into(),
            ".get_gpu" => self.gpu()?.number.into(),
            ".get_format" => self.container() as i64,
            ".get_64bit" => self.is_64bit().into(),
            ".get_version" => VERSION,
            ".get_policy" => self.clrx.policy.unwrap_or(VERSION),
            ".get_driver_version" => self.driver_version().into(),
            ".get_llvm_version" => self.llvm_version().into(),
            _ => return Ok(false),
        };
        let start = cursor.position();
        let id = self.symbols.id(cursor.name("a symbol")?);
        if self.symbols[id].fixed_at.is_some() {
            self.check_undefined(id, cursor.since(start))?;
        }
        self.symbols.define(id, Value::Integer(value));
        Ok(true)
    }

    /// `.printf ID, SIZE, ..., "FORMAT"`.
    fn printf_format(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let next = self.clrx.details.printf.len() as u32 + 1;
        let id = if cursor.peek() == b',' { next } else { self.dword(cursor)? };
        let mut sizes = Vec::new();
        cursor.expect(b',')?;
        while cursor.peek() != b'"' {
            sizes.push(format!("{}:", self.dword(cursor)?));
            cursor.expect(b',')?;
        }
        let format = format!("{id}:{}:{}{}", sizes.len(), sizes.concat(), cursor.quoted()?);
        self.clrx.details.printf.push(format);
        Ok(())
    }

    fn open_kernel(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let name = cursor.name("the kernel's name")?;
        let container = if self.clrx.container.is_none() && self.options.format.is_none() {
            Container::Catalyst
        } else {
            self.container()
        };
        if container == Container::Raw {
            return Err(Fault::statement("raw code has no kernels")
                .help("take `.rawcode` out".to_owned())
                .fatal());
        }
        self.clrx.container = Some(container);
        let kernels = &mut self.clrx.kernels;
        let index = kernels.iter().position(|kernel| kernel.name == name).unwrap_or(kernels.len());
        if index == limits::SECTIONS {
            return Err(Fault::limit("there are too many kernels", limits::SECTIONS));
        } else if index == kernels.len() {
            kernels.push(Declared {
                name: name.to_owned(),
                site: self.site,
                ..Declared::default()
            });
        }
        self.clrx.current = Some(index);
        if self.has_own_code() { self.own_section(".text", Kind::Code) } else { Ok(()) }
    }

    /// The kernel at hand, which `directive` needs.
    pub(super) fn kernel(&mut self, directive: &str) -> Parsed<&mut Declared> {
        let index = self.clrx.current.ok_or_else(|| {
            Fault::statement(format!("`{directive}` stands outside any kernel"))
                .help("put `.kernel NAME` before it".to_owned())
        })?;
        Ok(&mut self.clrx.kernels[index])
    }

    fn open_block(&mut self, directive: &str, block: Block) -> Parsed<&mut Declared> {
        let kernel = self.kernel(directive)?;
        kernel.block = block;
        Ok(kernel)
    }

    fn leave_kernel(&mut self, section: &str, kind: Kind) -> Parsed {
        // `.text` after `.globaldata` goes back to the code of a kernel that has its own.
        if !self.has_own_code() || kind == Kind::Code {
            self.clrx.current = None;
        }
        self.sections.switch(section, kind)
    }

    /// Goes to a section of the kernel at hand.
    fn own_section(&mut self, directive: &'static str, kind: Kind) -> Parsed {
        let name = format!("{directive} of {}", self.open_block(directive, Block::None)?.name);
        self.sections.switch(&name, kind)?;
        let (id, kernel) = (self.sections.here().section, self.kernel(directive)?);
        if kernel.section(directive).is_none() {
            kernel.sections.push((directive, id));
        }
        Ok(())
    }
}
