//! `#[kernel(..)]`: which binaries to build, and what each one's header says.

use std::path::PathBuf;

use gcn_check::{Insert, Usage};
use gcn_isa::{Target, TargetSet};
use gcn_object::{
    Axis, Denormals, DriverBuild, Entry, Feature, Format, Header, Kernel, TargetId, UserSgpr,
};

use super::Diagnostic;
use super::ast::{self, Expr, ExprKind, Ident};
use super::evaluate::{Evaluator, Fault, Outcome, fail, fail_with};
use super::survey::Survey;
use super::token::Span;
use super::value::Value;
use crate::suggest::did_you_mean;

/// The keys whose value is the same for every binary.
const OF_PLAN: [&str; 3] = ["targets", "formats", "source"];

const OF_BINARY: [&str; 22] = [
    "sgprs",
    "vgprs",
    "agprs",
    "lds",
    "gds",
    "scratch",
    "workgroup_size",
    "max_workgroup_size",
    "occupancy",
    "user_sgprs",
    "group_ids",
    "local_ids",
    "xnack",
    "sram_ecc",
    "denormals",
    "ieee",
    "dx10_clamp",
    "insert",
    "driver_version",
    "dialect",
    "defines",
    "include_dirs",
];

/// Work-items in a workgroup.
const LARGEST_WORKGROUP: u32 = 1024;

/// What is built.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) binaries: Vec<(Target, Format)>,
    pub(super) source: Option<(String, Span)>,
}

/// A value of the header, and where it stands.
pub(super) type Given<T> = Option<(T, Span)>;

/// The header, evaluated for one binary.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) sgprs: Given<u32>,
    pub(super) vgprs: Given<u32>,
    pub(super) agprs: Given<u32>,
    pub(super) lds: Given<u32>,
    pub(super) gds: Given<u32>,
    pub(super) scratch: Given<u32>,
    pub(super) occupancy: Given<u32>,
    pub(super) workgroup: Given<[u32; 3]>,
    max_workgroup: Given<u32>,
    user_sgprs: Option<Vec<UserSgpr>>,
    group_ids: Option<Vec<Axis>>,
    local_ids: Option<Vec<Axis>>,
    pub(super) xnack: Feature,
    pub(super) sram_ecc: Feature,
    /// Whether they are kept in `f32`, and in `f16` and `f64`.
    denormals: Option<[bool; 2]>,
    ieee: Option<bool>,
    dx10_clamp: Option<bool>,
    pub(super) insert: Insert,
    pub(super) driver_version: Option<u32>,
    pub(super) is_clrx: bool,
    pub(super) defines: Vec<(String, String)>,
    pub(super) include_dirs: Vec<PathBuf>,
    /// Some value has an error.
    pub(super) is_partial: bool,
}

pub(super) fn target_named(name: &str, span: Span) -> Outcome<Target> {
    name.parse().or_else(|_| {
        let all = Target::ALL
            .iter()
            .flat_map(|it| std::iter::once(it.name()).chain(it.aliases().iter().copied()));
        // One digit off is another processor, and rarely a slip of the hand.
        let help = did_you_mean(name, all).filter(|_| !name.starts_with("gfx1"));
        let names: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
        fail_with(
            span,
            format!("unknown target `{name}`"),
            help.unwrap_or(format!("the targets are {}", names.join(", "))),
        )
    })
}

pub(super) fn format_named(name: &str, span: Span) -> Outcome<Format> {
    name.parse().or_else(|_| {
        let names = std::iter::once("hsa").chain(Format::ALL.iter().map(|format| format.name()));
        let help = did_you_mean(name, names)
            .unwrap_or("the formats are hsa, hsa_v2 to hsa_v6, amdcl2 and clover".to_owned());
        fail_with(span, format!("unknown format `{name}`"), help)
    })
}

/// The elements of a list. One alone needs no brackets.
fn elements(value: &Expr) -> &[Expr] {
    match &value.kind {
        ExprKind::List(elements) => elements,
        _ => std::slice::from_ref(value),
    }
}

impl<'a> Evaluator<'a> {
    /// A word of the header's own vocabulary, which no constant shadows. It may be in quotes.
    fn keyword(&mut self, written: &'a Expr) -> Outcome<&'a str> {
        let names = &self.tokens.names;
        match &written.kind {
            ExprKind::Name(word) | ExprKind::Text(word) => Ok(names.text(*word)),
            ExprKind::Choice(parts) => {
                let taken = if self.condition(&parts[0])? { 1 } else { 2 };
                self.keyword(&parts[taken])
            }
            ExprKind::Bool(on) => Ok(if *on { "on" } else { "off" }),
            _ => fail(
                written.span,
                format!("expected a name, found `{}`", self.tokens.quote(written.span)),
            ),
        }
    }

    fn one_of<T: Copy>(&mut self, written: &'a Expr, choices: &[(&str, T)]) -> Outcome<T> {
        let word = self.keyword(written)?;
        if let Some(choice) = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word)) {
            return Ok(choice.1);
        }
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let help = did_you_mean(word, &names)
            .unwrap_or_else(|| format!("it is one of `{}`", names.join("`, `")));
        fail_with(written.span, format!("`{word}` is not a value of this key"), help)
    }

    fn some_of<T: Copy>(&mut self, written: &'a Expr, choices: &[(&str, T)]) -> Outcome<Vec<T>> {
        elements(written).iter().map(|element| self.one_of(element, choices)).collect()
    }

    fn switch(&mut self, written: &'a Expr) -> Outcome<bool> {
        match self.value(written)? {
            Value::Bool(on) => Ok(on),
            _ => self
                .one_of(written, &[("on", true), ("off", false), ("true", true), ("false", false)]),
        }
    }

    /// Each distinct element that has no error.
    fn listed<T: PartialEq>(
        &mut self,
        list: &'a Expr,
        parse: fn(&str, Span) -> Outcome<T>,
    ) -> Vec<(T, Span)> {
        let mut all: Vec<(T, Span)> = Vec::new();
        if elements(list).is_empty() {
            self.diagnostics
                .push(Diagnostic::error(list.span, "the list is empty, so nothing would be built"));
        }
        for element in elements(list) {
            let parsed = self.keyword(element).and_then(|word| parse(word, element.span));
            if let Some(new) =
                self.recover(parsed).filter(|new| all.iter().all(|old| old.0 != *new))
            {
                all.push((new, element.span));
            }
        }
        all
    }
}

impl Plan {
    pub(super) fn new<'a>(evaluator: &mut Evaluator<'a>, header: &'a ast::Header) -> Plan {
        let names = &evaluator.tokens.names;
        for (index, (key, _)) in header.entries.iter().enumerate() {
            let (text, mut known) = (names.text(key.symbol), OF_PLAN.into_iter().chain(OF_BINARY));
            if !known.clone().any(|other| other == text) {
                let help = did_you_mean(text, &mut known).unwrap_or_else(|| {
                    format!("the keys are {}, {}", OF_PLAN.join(", "), OF_BINARY.join(", "))
                });
                evaluator.diagnostics.push(
                    Diagnostic::error(key.span, format!("unknown key `{text}`")).with_help(help),
                );
            } else if header.entries[..index].iter().any(|other| other.0.symbol == key.symbol) {
                evaluator
                    .diagnostics
                    .push(Diagnostic::error(key.span, format!("`{text}` is given twice")));
            }
        }
        let entry = |key| {
            header.entries.iter().find(|it| names.text(it.0.symbol) == key).map(|it| it.1.as_ref())
        };
        let mut plan = Plan::default();
        if let Some(Some(path)) = entry("source") {
            let text = evaluator.text(path);
            plan.source = evaluator.recover(text).map(|text| (text.to_owned(), path.span));
        }
        let (reported, misspelt) = (evaluator.diagnostics.len(), |key: Ident| {
            crate::suggest::closest(names.text(key.symbol), ["targets"]).is_some()
        });
        let targets = match entry("targets") {
            Some(list) => list.map_or(Vec::new(), |list| evaluator.listed(list, target_named)),
            None if header.entries.iter().any(|it| misspelt(it.0)) => Vec::new(),
            None => {
                let error = Diagnostic::error(header.span, "the header names no targets");
                evaluator.diagnostics.push(
                    error.with_help("write `#[kernel(targets = [gfx803, gfx900])]`".to_owned()),
                );
                Vec::new()
            }
        };
        let listed = entry("formats")
            .flatten()
            .map(|list| evaluator.listed(list, typed_format))
            .unwrap_or_default();
        let is_sound = evaluator.diagnostics.len() == reported && !targets.is_empty();
        let formats = match &listed[..] {
            [] => vec![Format::HsaV4, Format::Amdcl2],
            listed => listed.iter().map(|format| format.0).collect(),
        };
        for &(target, span) in &targets {
            plan.binaries.extend(
                formats.iter().filter(|it| it.supports(target)).map(|&format| (target, format)),
            );
            if is_sound && plan.binaries.last().is_none_or(|last| last.0 != target) {
                let possible = Format::ALL
                    .iter()
                    .filter(|it| it.supports(target) && typed_format(it.name(), span).is_ok());
                let help = format!(
                    "add one of {} to `formats`",
                    possible.map(|it| it.name()).collect::<Vec<_>>().join(", ")
                );
                evaluator.diagnostics.push(
                    Diagnostic::error(span, format!("none of the formats exists for {target}"))
                        .with_help(help),
                );
            }
        }
        for &(format, span) in listed.iter().filter(|_| is_sound && !plan.binaries.is_empty()) {
            if plan.binaries.iter().all(|binary| binary.1 != format) {
                let error =
                    Diagnostic::error(span, format!("{format} exists for none of the targets"));
                evaluator
                    .diagnostics
                    .push(error.with_help(format!("it exists for {}", format.targets())));
            }
        }
        plan
    }
}

/// A format that passes arguments as a typed header describes them.
fn typed_format(name: &str, span: Span) -> Outcome<Format> {
    match format_named(name, span)? {
        Format::Catalyst | Format::CloverOld => fail_with(
            span,
            format!("`{name}` passes arguments too differently for a typed header"),
            "assemble a file that has its own header with `gcn asm`, and load it as a `Module`",
        ),
        format => Ok(format),
    }
}

impl Settings {
    /// The evaluator must know its binary.
    pub(super) fn new<'a>(
        evaluator: &mut Evaluator<'a>,
        header: &'a ast::Header,
        target: Target,
    ) -> Settings {
        let mut settings = Settings::default();
        for (key, value) in header.entries.iter().rev() {
            let key = evaluator.tokens.names.text(key.symbol);
            let outcome = value
                .as_ref()
                .map_or(Err(Fault::Inherited), |value| settings.set(evaluator, key, value, target));
            settings.is_partial |= evaluator.recover(outcome).is_none();
        }
        if let (Some(_), Some((_, span))) = (settings.workgroup, settings.max_workgroup) {
            evaluator
                .diagnostics
                .push(Diagnostic::error(span, "`workgroup_size` already fixes the size"));
        }
        settings
    }

    fn set<'a>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        key: &str,
        value: &'a Expr,
        target: Target,
    ) -> Outcome<()> {
        const AXES: [(&str, Axis); 3] = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
        let span = value.span;
        let mut number = |least: u32, most: u32| match evaluator.integer(value)? {
            number if (least.into()..=most.into()).contains(&number) => {
                Ok(Some((number as u32, span)))
            }
            number => {
                fail(span, format!("`{key}` is from {least} to {most} on {target}, not {number}"))
            }
        };
        match key {
            "sgprs" => self.sgprs = number(0, Header::max_sgprs(target).into())?,
            "vgprs" => self.vgprs = number(0, 256)?,
            "agprs" => self.agprs = number(0, 256)?.filter(|_| target.is(TargetSet::CDNA)),
            "lds" => self.lds = number(0, Header::max_lds(target))?,
            "gds" => self.gds = number(0, Header::MAX_GDS)?,
            "scratch" => self.scratch = number(0, Header::MAX_SCRATCH)?,
            "occupancy" => self.occupancy = number(1, 10)?,
            "max_workgroup_size" => self.max_workgroup = number(1, LARGEST_WORKGROUP)?,
            "workgroup_size" => self.workgroup = Some((workgroup(evaluator, value)?, span)),
            "user_sgprs" => {
                self.user_sgprs =
                    Some(evaluator.some_of(value, &UserSgpr::ALL.map(|it| (it.name(), it)))?)
            }
            "group_ids" => self.group_ids = Some(evaluator.some_of(value, &AXES)?),
            "local_ids" => self.local_ids = Some(evaluator.some_of(value, &AXES)?),
            "xnack" => self.xnack = feature(evaluator, value, "XNACK", target, TargetSet::XNACK)?,
            "sram_ecc" => {
                self.sram_ecc = feature(evaluator, value, "SRAM ECC", target, TargetSet::SRAM_ECC)?
            }
            "denormals" => self.denormals = Some(denormals(evaluator, value)?),
            "ieee" => self.ieee = Some(evaluator.switch(value)?),
            "dx10_clamp" => self.dx10_clamp = Some(evaluator.switch(value)?),
            "insert" => {
                let is_wait = evaluator.some_of(value, &[("waits", true), ("nops", false)])?;
                self.insert =
                    Insert { waits: is_wait.contains(&true), nops: is_wait.contains(&false) };
            }
            "driver_version" => self.driver_version = Some(driver_version(evaluator, value)?),
            "dialect" => {
                self.is_clrx = evaluator.one_of(value, &[("llvm", false), ("clrx", true)])?
            }
            "defines" => {
                self.defines = elements(value)
                    .iter()
                    .map(|it| define(evaluator, it))
                    .collect::<Outcome<_>>()?
            }
            "include_dirs" => {
                self.include_dirs = elements(value)
                    .iter()
                    .map(|it| evaluator.text(it).map(PathBuf::from))
                    .collect::<Outcome<_>>()?;
            }
            _ if OF_PLAN.contains(&key) => {}
            _ => return Err(Fault::Inherited),
        }
        Ok(())
    }

    pub(super) fn id(&self, target: Target, format: Format) -> TargetId {
        TargetId::new(target, self.xnack, self.sram_ecc).in_format(format)
    }

    pub(super) fn driver_build(&self) -> Option<DriverBuild> {
        self.driver_version.map(|version| DriverBuild::new(version / 100, version % 100))
    }

    /// The kernel with its entry state and arguments. [`Settings::count`] adds the rest.
    pub(super) fn kernel(
        &self,
        name: &str,
        target: Target,
        format: Format,
        survey: &Survey,
        layout: &Kernel,
    ) -> Kernel {
        let mut header = Header::new(target);
        if let Some(listed) = &self.user_sgprs {
            header.user_sgprs = listed.iter().copied().filter(|it| it.exists_on(target)).collect();
        }
        header.group_ids = Axis::ALL.map(|axis| match &self.group_ids {
            Some(listed) => listed.contains(&axis),
            None => axis == Axis::X || survey.names(Entry::GroupId(axis)),
        });
        let last = self
            .local_ids
            .as_ref()
            .map_or(survey.last_local_id(), |listed| listed.iter().copied().max());
        header.last_local_id = last.unwrap_or_default();
        header.group_info = survey.names(Entry::GroupInfo);
        header.scratch = self.scratch.map_or(0, |it| it.0.next_multiple_of(4));
        header.scratch_offset = header.scratch > 0 || survey.names(Entry::ScratchOffset);
        header.gds = self.gds.filter(|_| format.declares_gds()).map_or(0, |it| it.0);
        let mode = &mut header.float_mode;
        if let Some(keeps) = self.denormals {
            [mode.denormals_32, mode.denormals_16_64] =
                keeps.map(|keep| if keep { Denormals::Keep } else { Denormals::Flush });
        }
        mode.ieee = self.ieee.unwrap_or(mode.ieee);
        mode.dx10_clamp = self.dx10_clamp.unwrap_or(mode.dx10_clamp);
        let mut kernel = Kernel::new(name, header);
        (kernel.arguments, kernel.kernarg_size) = (layout.arguments.clone(), layout.kernarg_size);
        kernel.max_workgroup = self.max_workgroup.map_or(kernel.max_workgroup, |it| it.0);
        if let Some((size, _)) = self.workgroup {
            kernel.require_workgroup(size);
        }
        kernel
    }

    /// Sets the counts of registers and of LDS: as declared, or else as the code uses them.
    pub(super) fn count(&self, header: &mut Header, id: TargetId, usage: &Usage, lds: u32) {
        let (mut sgprs, mut vgprs) = (usage.sgprs, usage.vgprs);
        for (_, register) in header.entry_registers(id.target) {
            match register.bank() {
                gcn_isa::Bank::Sgpr => sgprs = sgprs.max(register.end()),
                gcn_isa::Bank::Vgpr => vgprs = vgprs.max(register.end()),
                _ => {}
            }
        }
        let declared = |given: Given<u32>, counted: u16| given.map_or(counted, |it| it.0 as u16);
        let sgprs = (sgprs + usage.extras(id).count(id.target)).min(Header::max_sgprs(id.target));
        header.sgprs = declared(self.sgprs, sgprs);
        header.vgprs = declared(self.vgprs, vgprs);
        header.agprs = declared(self.agprs, usage.agprs);
        header.lds = self.lds.map_or(lds, |it| it.0);
    }
}

fn workgroup<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<[u32; 3]> {
    let sides = match evaluator.value(written)? {
        Value::Array(sides) if (1..=3).contains(&sides.len()) => sides.to_vec(),
        Value::Array(_) => {
            return fail(written.span, "a workgroup has one, two or three dimensions");
        }
        side => vec![side],
    };
    let mut size = [1; 3];
    for (side, value) in size.iter_mut().zip(&sides) {
        let &Value::Integer(value, _) = value else {
            return evaluator.mismatch("an integer", value, written.span);
        };
        *side = value.clamp(0, (2 * LARGEST_WORKGROUP).into()) as u32;
    }
    if !(1..=LARGEST_WORKGROUP).contains(&size.into_iter().fold(1, u32::saturating_mul)) {
        return fail(
            written.span,
            format!("a workgroup has from 1 to {LARGEST_WORKGROUP} work-items"),
        );
    }
    Ok(size)
}

fn feature<'a>(
    evaluator: &mut Evaluator<'a>,
    written: &'a Expr,
    name: &str,
    target: Target,
    having: TargetSet,
) -> Outcome<Feature> {
    match evaluator
        .one_of(written, &[("on", Feature::On), ("off", Feature::Off), ("any", Feature::Any)])?
    {
        Feature::On if !target.is(having) => fail_with(
            written.span,
            format!("{target} has no {name}"),
            format!("write `off` or `any`; it exists on {having}"),
        ),
        feature => Ok(feature),
    }
}

fn denormals<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<[bool; 2]> {
    if matches!(written.kind, ExprKind::List(_)) {
        let kept = evaluator.some_of(written, &[("f32", 0), ("f16", 1), ("f64", 1)])?;
        return Ok([0, 1].map(|field| kept.contains(&field)));
    }
    let keep = match evaluator.value(written)? {
        Value::Bool(keep) => keep,
        _ => evaluator
            .one_of(written, &[("keep", true), ("flush", false), ("on", true), ("off", false)])?,
    };
    Ok([keep; 2])
}

/// The build times 100, from `2580`, `2036.3` or CLRX's `203603`.
fn driver_version<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<u32> {
    let text = match evaluator.value(written)? {
        Value::Integer(number @ 100_000.., _) => format!("{}.{}", number / 100, number % 100),
        Value::Integer(number, _) => number.to_string(),
        Value::Text(text) => evaluator.tokens.names.text(text).to_owned(),
        // As a float, 3075.10 would be 3075.1.
        _ => evaluator.tokens.quote(written.span),
    };
    let (major, minor) = text.split_once('.').unwrap_or((&text, "0"));
    match (major.parse::<u32>(), minor.parse::<u32>()) {
        (Ok(major @ 2004..=9999), Ok(minor @ ..100)) if (major, minor) >= (2004, 6) => {
            Ok(100 * major + minor)
        }
        _ => fail_with(
            written.span,
            "expected the build of AMD's driver, 2004.6 or later",
            "it is the `2639.3` of `AMD-APP (2639.3)`",
        ),
    }
}

fn define<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<(String, String)> {
    let ExprKind::Keyed(name, value) = &written.kind else {
        return fail(written.span, "expected `NAME = value`");
    };
    let names = &evaluator.tokens.names;
    let text = match evaluator.value(value)? {
        Value::Integer(number, _) if (i64::MIN.into()..=u64::MAX.into()).contains(&number) => {
            number.to_string()
        }
        Value::Integer(number, _) => {
            return fail(
                value.span,
                format!("{number} does not fit the 64 bits of a file's symbols"),
            );
        }
        Value::Bool(on) => u8::from(on).to_string(),
        Value::Text(text) => names.text(text).to_owned(),
        other => return evaluator.mismatch("an integer", &other, value.span),
    };
    Ok((names.text(*name).to_owned(), text))
}
