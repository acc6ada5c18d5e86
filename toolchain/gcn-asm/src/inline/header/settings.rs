//! The header's values for one binary.

use std::path::PathBuf;

use gcn_check::{Insert, Usage};
use gcn_isa::{Bank, Target, TargetSet};
use gcn_object::{
    Axis, Denormals, DriverBuild, Entry, Feature, Format, Header, Kernel, TargetId, UserSgpr,
};

use super::{OF_PLAN, elements};
use crate::inline::Diagnostic;
use crate::inline::ast::{self, Expr, ExprKind};
use crate::inline::evaluate::{Evaluator, Fault, Outcome, fail, fail_with};
use crate::inline::survey::Survey;
use crate::inline::token::Span;
use crate::inline::value::Value;

/// A value of the header, and where it stands.
pub(in crate::inline) type Given<T> = Option<(T, Span)>;

/// The header, evaluated for one binary.
#[derive(Default)]
pub(in crate::inline) struct Settings {
    pub(in crate::inline) sgprs: Given<u32>,
    pub(in crate::inline) vgprs: Given<u32>,
    agprs: Given<u32>,
    pub(in crate::inline) lds: Given<u32>,
    gds: Given<u32>,
    scratch: Given<u32>,
    pub(in crate::inline) occupancy: Given<u32>,
    workgroup: Given<[u32; 3]>,
    max_workgroup: Given<u32>,
    user_sgprs: Given<Vec<UserSgpr>>,
    group_ids: Given<Vec<Axis>>,
    local_ids: Given<Vec<Axis>>,
    pub(in crate::inline) xnack: Feature,
    pub(in crate::inline) sram_ecc: Feature,
    /// For `f32`, and for `f16` and `f64`.
    denormals: Given<[Denormals; 2]>,
    ieee: Given<bool>,
    dx10_clamp: Given<bool>,
    pub(in crate::inline) insert: Insert,
    pub(in crate::inline) driver_build: Option<DriverBuild>,
    pub(in crate::inline) is_clrx: bool,
    pub(in crate::inline) defines: Vec<(String, String)>,
    pub(in crate::inline) include_dirs: Vec<PathBuf>,
    /// Some value has an error.
    pub(in crate::inline) is_partial: bool,
}

impl Settings {
    /// The evaluator must know its binary.
    pub(in crate::inline) fn new<'a>(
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
            "vgprs" => self.vgprs = number(0, Bank::Vgpr.capacity().into())?,
            "agprs" => {
                self.agprs =
                    number(0, Bank::Agpr.capacity().into())?.filter(|_| target.is(TargetSet::CDNA))
            }
            "lds" => self.lds = number(0, Header::max_lds(target))?,
            "gds" => self.gds = number(0, Header::MAX_GDS)?,
            "scratch" => self.scratch = number(0, Header::MAX_SCRATCH)?,
            "occupancy" => self.occupancy = number(1, 10)?,
            "max_workgroup_size" => self.max_workgroup = number(1, Kernel::MAX_WORKGROUP)?,
            "workgroup_size" => self.workgroup = Some((workgroup(evaluator, value)?, span)),
            "user_sgprs" => {
                self.user_sgprs = Some((
                    evaluator.some_of(value, &UserSgpr::ALL.map(|it| (it.name(), it)))?,
                    span,
                ))
            }
            "group_ids" => self.group_ids = Some((evaluator.some_of(value, &AXES)?, span)),
            "local_ids" => self.local_ids = Some((evaluator.some_of(value, &AXES)?, span)),
            "xnack" => self.xnack = feature(evaluator, value, "XNACK", target, TargetSet::XNACK)?,
            "sram_ecc" => {
                self.sram_ecc = feature(evaluator, value, "SRAM ECC", target, TargetSet::SRAM_ECC)?
            }
            "denormals" => self.denormals = Some((denormals(evaluator, value)?, span)),
            "ieee" => self.ieee = Some((evaluator.switch(value)?, span)),
            "dx10_clamp" => self.dx10_clamp = Some((evaluator.switch(value)?, span)),
            "insert" => {
                let is_wait = evaluator.some_of(value, &[("waits", true), ("nops", false)])?;
                self.insert =
                    Insert { waits: is_wait.contains(&true), nops: is_wait.contains(&false) };
            }
            "driver_build" => self.driver_build = Some(driver_build(evaluator, value)?),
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

    pub(in crate::inline) fn id(&self, target: Target, format: Format) -> TargetId {
        TargetId::new(target, self.xnack, self.sram_ecc).in_format(format)
    }

    /// The kernel with its entry state and arguments. [`Settings::count`] adds the rest.
    pub(in crate::inline) fn kernel(
        &self,
        name: &str,
        target: Target,
        format: Format,
        survey: &Survey,
        layout: &Kernel,
    ) -> Kernel {
        let mut header = Header::new(target);
        if let Some((listed, _)) = &self.user_sgprs {
            header.user_sgprs = listed.iter().copied().filter(|it| it.exists_on(target)).collect();
        }
        header.group_ids = Axis::ALL.map(|axis| match &self.group_ids {
            Some((listed, _)) => listed.contains(&axis),
            None => axis == Axis::X || survey.names(Entry::GroupId(axis)),
        });
        let last = self
            .local_ids
            .as_ref()
            .map_or(survey.last_local_id(), |(listed, _)| listed.iter().copied().max());
        header.last_local_id = last.unwrap_or_default();
        header.group_info = survey.names(Entry::GroupInfo);
        header.scratch = self.scratch.map_or(0, |it| it.0.next_multiple_of(4));
        header.scratch_offset = header.scratch > 0 || survey.names(Entry::ScratchOffset);
        header.gds = self.gds.filter(|_| format.declares_gds()).map_or(0, |it| it.0);
        let mode = &mut header.float_mode;
        if let Some((denormals, _)) = self.denormals {
            [mode.denormals_32, mode.denormals_16_64] = denormals;
        }
        mode.ieee = self.ieee.map_or(mode.ieee, |it| it.0);
        mode.dx10_clamp = self.dx10_clamp.map_or(mode.dx10_clamp, |it| it.0);
        let mut kernel = Kernel::new(name, header);
        (kernel.arguments, kernel.kernarg_size) = (layout.arguments.clone(), layout.kernarg_size);
        self.limit_workgroup(&mut kernel);
        kernel
    }

    pub(in crate::inline) fn limit_workgroup(&self, kernel: &mut Kernel) {
        kernel.max_workgroup = self.max_workgroup.map_or(kernel.max_workgroup, |it| it.0);
        if let Some((size, _)) = self.workgroup {
            kernel.require_workgroup(size);
        }
    }

    /// The values that differ from a file's own header. `ours` is what [`Settings::kernel`] gave.
    pub(in crate::inline) fn overruled(
        &self,
        ours: &Kernel,
        file: &Kernel,
        target: Target,
    ) -> Vec<Span> {
        fn unless<T>(given: &Given<T>, agrees: impl FnOnce(&T) -> bool) -> Option<Span> {
            let (value, span) = given.as_ref()?;
            if agrees(value) { None } else { Some(*span) }
        }
        let (own, mode) = (&file.header, file.header.float_mode);
        let count = |given, least: u16, most: u16| {
            unless(given, |count| (u32::from(least)..=most.into()).contains(count))
        };
        // The size of a workgroup is in the metadata, and the signature stands in for missing metadata.
        let is_open = file.arguments_unknown;
        // Conversion loads more registers.
        let is_converted = file.original.is_some();
        let spans = [
            count(&self.sgprs, own.sgprs, own.allocated_sgprs(target)),
            count(&self.vgprs, own.vgprs, own.allocated_vgprs(target)),
            count(&self.agprs, own.agprs, own.allocated_agprs(target)),
            unless(&self.lds, |&bytes| bytes == own.lds),
            unless(&self.gds, |&bytes| bytes == own.gds),
            unless(&self.scratch, |&bytes| bytes == own.scratch),
            unless(&self.workgroup, |&size| is_open || Some(size) == file.required_workgroup),
            unless(&self.max_workgroup, |&size| {
                is_open || is_converted || size == file.max_workgroup
            }),
            unless(&self.user_sgprs, |_| is_converted || ours.header.user_sgprs == own.user_sgprs),
            unless(&self.group_ids, |_| ours.header.group_ids == own.group_ids),
            unless(&self.local_ids, |_| ours.header.last_local_id == own.last_local_id),
            unless(&self.denormals, |&both| both == [mode.denormals_32, mode.denormals_16_64]),
            unless(&self.ieee, |&on| on == mode.ieee),
            unless(&self.dx10_clamp, |&on| on == mode.dx10_clamp),
        ];
        spans.into_iter().flatten().collect()
    }

    /// Sets the counts of registers and of LDS: as declared, or else as the code uses them.
    pub(in crate::inline) fn count(
        &self,
        header: &mut Header,
        id: TargetId,
        usage: &Usage,
        lds: u32,
    ) {
        let (mut sgprs, mut vgprs) = (usage.sgprs, usage.vgprs);
        for (_, register) in header.entry_registers(id.target) {
            match register.bank() {
                Bank::Sgpr => sgprs = sgprs.max(register.end()),
                Bank::Vgpr => vgprs = vgprs.max(register.end()),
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
        *side = value.clamp(0, (2 * Kernel::MAX_WORKGROUP).into()) as u32;
    }
    if !(1..=Kernel::MAX_WORKGROUP).contains(&size.into_iter().fold(1, u32::saturating_mul)) {
        return fail(
            written.span,
            format!("a workgroup has from 1 to {} work-items", Kernel::MAX_WORKGROUP),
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

fn denormals<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<[Denormals; 2]> {
    let mode = |keep| if keep { Denormals::Keep } else { Denormals::Flush };
    let is_type = |name| matches!(evaluator.tokens.names.text(name), "f16" | "f32" | "f64");
    if matches!(written.kind, ExprKind::List(_))
        || written.word(evaluator.tokens).is_some_and(is_type)
    {
        let kept = evaluator.some_of(written, &[("f32", 0), ("f16", 1), ("f64", 1)])?;
        return Ok([0, 1].map(|field| mode(kept.contains(&field))));
    }
    let keep = match evaluator.value(written)? {
        Value::Bool(keep) => keep,
        _ => evaluator
            .one_of(written, &[("keep", true), ("flush", false), ("on", true), ("off", false)])?,
    };
    Ok([mode(keep); 2])
}

fn driver_build<'a>(evaluator: &mut Evaluator<'a>, written: &'a Expr) -> Outcome<DriverBuild> {
    let text = match evaluator.value(written)? {
        Value::Integer(number, _) => number.to_string(),
        Value::Text(text) => evaluator.tokens.names.text(text).to_owned(),
        // As a float, 3075.10 would be 3075.1.
        _ => evaluator.tokens.quote(written.span),
    };
    text.parse().or_else(|error: gcn_object::Error| fail(written.span, error.to_string()))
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
