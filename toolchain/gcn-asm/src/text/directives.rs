//! The directives that both dialects have from GNU as.

use std::borrow::Cow;

use gcn_object::{Binding, SymbolKind};

use super::Dialect;
use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed};
use super::llvm;
use super::sections::Kind;
use super::symbols::Symbol;

/// The names that a misspelt directive is compared with.
pub(super) const NAMES: &[&str] = &[
    ".align",
    ".altmacro",
    ".ascii",
    ".asciz",
    ".balign",
    ".bss",
    ".byte",
    ".comm",
    ".data",
    ".double",
    ".else",
    ".elseif",
    ".end",
    ".endif",
    ".endm",
    ".endr",
    ".equ",
    ".equiv",
    ".error",
    ".exitm",
    ".fill",
    ".float",
    ".global",
    ".globl",
    ".hidden",
    ".if",
    ".ifb",
    ".ifc",
    ".ifdef",
    ".ifeq",
    ".ifnb",
    ".ifnc",
    ".ifndef",
    ".ifne",
    ".incbin",
    ".include",
    ".int",
    ".irp",
    ".irpc",
    ".local",
    ".long",
    ".macro",
    ".noaltmacro",
    ".org",
    ".p2align",
    ".popsection",
    ".previous",
    ".print",
    ".protected",
    ".purgem",
    ".pushsection",
    ".quad",
    ".rept",
    ".rodata",
    ".section",
    ".set",
    ".short",
    ".size",
    ".skip",
    ".space",
    ".string",
    ".text",
    ".type",
    ".warning",
    ".weak",
    ".zero",
];

#[inline]
pub(super) fn in_small_letters(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

impl Assembler<'_> {
    /// Carries out the directive whose name has been read.
    pub(super) fn directive(&mut self, written: &str, cursor: &mut Cursor<'_>) -> Parsed {
        let name = &*in_small_letters(written);
        let is_known = match self.dialect {
            Dialect::Llvm => {
                self.shared_directive(name, cursor)? || self.llvm_directive(name, cursor)?
            }
            Dialect::Clrx => {
                self.clrx_directive(name, cursor)? || self.shared_directive(name, cursor)?
            }
        };
        match self.dialect {
            _ if is_known => cursor.expect_end(),
            Dialect::Llvm => Err(self.unknown_directive(written, llvm::DIRECTIVES)),
            Dialect::Clrx => Err(self.unknown_directive(written, &super::clrx::directives())),
        }
    }

    fn shared_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".set" | ".equ" => self.set(cursor, false)?,
            ".equiv" | ".eqv" => self.set(cursor, true)?,
            ".globl" | ".global" => {
                self.mark_symbols(cursor, |symbol| symbol.binding = Binding::Global)?
            }
            ".weak" => self.mark_symbols(cursor, |symbol| symbol.binding = Binding::Weak)?,
            ".local" => self.mark_symbols(cursor, |symbol| symbol.binding = Binding::Local)?,
            ".hidden" | ".internal" => {
                self.mark_symbols(cursor, |symbol| symbol.is_hidden = true)?
            }
            ".protected" | ".extern" => {
                self.mark_symbols(cursor, |symbol| symbol.is_hidden = false)?
            }
            ".type" => self.symbol_type(cursor)?,
            ".size" => {
                let id = self.symbols.id(cursor.name("a symbol")?);
                cursor.expect(b',')?;
                let size = self.expression(cursor)?;
                self.sizes.push((id, size));
            }
            ".comm" | ".lcomm" => self.common(cursor)?,

            ".macro" => self.define_macro(cursor)?,
            ".purgem" => self.purge_macro(cursor)?,
            ".exitm" => self.leave_body()?,
            ".altmacro" => self.macros.alternate = true,
            ".noaltmacro" => self.macros.alternate = false,
            ".rept" | ".rep" => self.repeat(cursor)?,
            ".irp" => self.for_each(cursor, false)?,
            ".irpc" => self.for_each(cursor, true)?,
            ".endm" | ".endmacro" => return Err(Fault::statement("no `.macro` comes before this")),
            ".endr" => {
                return Err(Fault::statement("no `.rept`, `.irp` or `.irpc` comes before this"));
            }
            ".include" => self.include(cursor)?,
            ".incbin" => self.include_bytes(cursor)?,
            ".end" => {
                self.input.frames.clear();
                self.conditions.clear();
            }

            ".error" | ".err" => return Err(Fault::statement(message(name, cursor)?)),
            ".abort" => {
                return Err(Fault::statement(format!(
                    "the source stops with `.abort {}`",
                    cursor.take_rest()
                ))
                .fatal());
            }
            ".warning" | ".print" => {
                self.warn(Fault::statement(message(name, cursor)?), cursor.statement())
            }

            ".text" => self.sections.switch(name, Kind::Code)?,
            ".rodata" => self.sections.switch(name, Kind::Constant)?,
            ".data" => self.sections.switch(name, Kind::Variable)?,
            ".bss" => self.sections.switch(name, Kind::Zeroed)?,
            ".section" => self.section(cursor)?,
            ".pushsection" => {
                self.sections.push();
                self.section(cursor)?;
            }
            ".popsection" => self.sections.pop()?,
            ".previous" => self.sections.switch_back(),

            // Debugging information and notes to the linker are not loaded.
            ".file" | ".loc" | ".loc_label" | ".line" | ".ident" | ".addrsig" | ".addrsig_sym"
            | ".cg_profile" | ".version" => {
                cursor.take_rest();
            }
            _ if name.starts_with(".cfi_") => _ = cursor.take_rest(),
            _ => return self.data_directive(name, cursor),
        }
        Ok(true)
    }

    fn set(&mut self, cursor: &mut Cursor<'_>, is_final: bool) -> Parsed {
        let start = cursor.position();
        let name = cursor.name("a symbol")?;
        let span = cursor.since(start);
        cursor.expect(b',')?;
        if !is_final {
            return self.assign(name, span, cursor);
        }
        let id = self.symbols.id(name);
        self.check_undefined(id, span)?;
        self.assign(name, span, cursor)?;
        self.symbols[id].fixed_at = Some(self.site);
        Ok(())
    }

    fn mark_symbols(&mut self, cursor: &mut Cursor<'_>, mark: fn(&mut Symbol)) -> Parsed {
        loop {
            let id = self.symbols.id(cursor.name("a symbol")?);
            mark(&mut self.symbols[id]);
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    fn symbol_type(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let id = self.symbols.id(cursor.name("a symbol")?);
        cursor.eat(b',');
        _ = cursor.eat(b'@') || cursor.eat(b'%') || cursor.eat(b'#');
        let before = *cursor;
        let kind = match cursor.name("`@function` or `@object`")? {
            "function" | "STT_FUNC" => SymbolKind::Function,
            "object" | "STT_OBJECT" | "common" | "STT_COMMON" | "gnu_unique_object" => {
                SymbolKind::Object
            }
            "notype" | "STT_NOTYPE" => SymbolKind::Label,
            _ => return Err(before.expected("`function`, `object` or `notype`")),
        };
        if self.symbols[id].kind != SymbolKind::Kernel {
            self.symbols[id].kind = kind;
        }
        Ok(())
    }

    /// `.section NAME, "FLAGS", @TYPE`. What may follow those concerns only a linker.
    fn section(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let name = if cursor.peek() == b'"' {
            cursor.quoted()?
        } else {
            let name = cursor.rest().split([',', ' ', '\t']).next().filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| cursor.expected("the name of a section"))?;
            cursor.advance(name.len());
            name
        };
        let flags = if cursor.eat(b',') && cursor.peek() == b'"' { cursor.quoted()? } else { "" };
        let rest = cursor.take_rest();
        let has = |letter: char, word: &str| flags.contains(letter) || rest.contains(word);
        let is = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let kind = if has('x', "#execinstr") || is(".text") || is(".hsatext") {
            Kind::Code
        } else if is(".bss") || has('a', "#alloc") && rest.contains("nobits") {
            Kind::Zeroed
        } else if is(".data") || has('a', "#alloc") && has('w', "#write") {
            Kind::Variable
        } else if is(".rodata") || has('a', "#alloc") && !is(".note") {
            Kind::Constant
        } else {
            Kind::Unloaded
        };
        self.sections.switch(name, kind)
    }
}

fn message(directive: &str, cursor: &mut Cursor<'_>) -> Parsed<String> {
    if cursor.is_at_end() {
        return Ok(format!("the source has reached `{directive}`"));
    }
    // A stray backslash should not hide the message.
    let mut written = *cursor;
    cursor.text().or_else(|_| written.quoted().map(str::to_owned))
}
