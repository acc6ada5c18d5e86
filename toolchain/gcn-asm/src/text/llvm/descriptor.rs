//! `.amdhsa_kernel`: the kernel descriptor of code object v3 and later.

use gcn_isa::{Generation, Target, TargetSet};
use gcn_object::{
    Binding, ExtraSgprs, Feature, Header, HeaderKind, RawHeader, SymbolKind, TargetId, UserSgprs,
};

use super::header::Setting;
use crate::suggest::did_you_mean;
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed, Span, excerpt};
use crate::text::fixup::{Field, Fixup};
use crate::text::origin::Site;
use crate::text::sections::Kind;
use crate::text::value::{Address, Operator, Value};

const KIND: HeaderKind = HeaderKind::Descriptor;
const PREFIX: &str = ".amdhsa_";

/// The directives that are no field of the descriptor.
const COMPUTED: [&str; 6] = [
    "next_free_vgpr",
    "next_free_sgpr",
    "accum_offset",
    "reserve_vcc",
    "reserve_flat_scratch",
    "reserve_xnack_mask",
];

/// The directives that only some targets take.
const LIMITED: [(&str, TargetSet); 11] = [
    ("accum_offset", TargetSet::CDNA2_UP),
    ("tg_split", TargetSet::CDNA2_UP),
    ("user_sgpr_kernarg_preload_length", TargetSet::CDNA2_UP),
    ("user_sgpr_kernarg_preload_offset", TargetSet::CDNA2_UP),
    ("fp16_overflow", TargetSet::GFX9),
    ("reserve_xnack_mask", TargetSet::GFX8_9),
    ("reserve_flat_scratch", TargetSet::ALL.but(TargetSet::GFX6).but(TargetSet::GFX942)),
    ("user_sgpr_private_segment_buffer", TargetSet::ALL.but(TargetSet::GFX942)),
    ("user_sgpr_flat_scratch_init", TargetSet::ALL.but(TargetSet::GFX942)),
    ("system_sgpr_private_segment_wavefront_offset", TargetSet::ALL.but(TargetSet::GFX942)),
    ("enable_private_segment", TargetSet::GFX942),
];

/// Whether a field follows from other directives, and has none of its own.
fn is_derived(name: &str) -> bool {
    ["compute_pgm_", "granulated_", "code_properties", "kernel_code_"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Every directive, without its prefix.
fn directives() -> impl Iterator<Item = &'static str> {
    let fields = KIND.fields().iter().flat_map(|field| [field.name, field.alias]);
    fields.filter(|name| !name.is_empty()).chain(COMPUTED)
}

/// A directive's name without its prefix, and a number below 64 that only its alias shares.
pub(super) fn directive_named(written: &str) -> Option<(&'static str, usize)> {
    const _: () = assert!(KIND.fields().len() + COMPUTED.len() <= u64::BITS as usize);
    let name = written.strip_prefix(PREFIX).filter(|name| !is_derived(name))?;
    let Some(position) = KIND.position(name) else {
        let position = COMPUTED.iter().position(|known| *known == name)?;
        return Some((COMPUTED[position], KIND.fields().len() + position));
    };
    let field = &KIND.fields()[position];
    Some((if field.name == name { field.name } else { field.alias }, position))
}

/// The fields of a descriptor that `target` has directives for.
pub(crate) fn descriptor_fields(target: Target) -> impl Iterator<Item = &'static str> {
    let exists = move |name: &str| LIMITED.iter().all(|row| row.0 != name || target.is(row.1));
    directives().filter(move |name| !is_derived(name) && !COMPUTED.contains(name) && exists(name))
}

#[derive(Debug)]
pub(super) struct Descriptor {
    pub(super) name: String,
    pub(super) address: Address,
    pub(super) site: Site,
    /// The kernel's label.
    pub(super) entry: Value,
    /// The fields that could be set at once.
    header: RawHeader,
    /// The other directives, which wait for the end of the source.
    settings: Vec<Setting>,
    /// A bit for each directive that has come.
    given: u64,
}

/// The register counts as they are declared, before rounding.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    /// With the extras.
    pub(super) sgprs: u16,
    pub(super) reserved: ExtraSgprs,
    /// With the AGPRs, where they share the file.
    pub(super) vgprs: u16,
}

/// A fault, and the statement that it is in.
type Located<T> = Result<T, (Site, Fault)>;

impl Assembler<'_> {
    pub(super) fn begin_descriptor(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let name = cursor.name("the kernel's name").map_err(Fault::fatal)?;
        let span = cursor.since(start);
        if self.sections.current().kind != Kind::Code {
            self.sections.align(KIND.size())?;
        } else if !self.sections.current().bytes.len().is_multiple_of(KIND.size()) {
            let help = "put `.rodata` and `.p2align 6` before it".to_owned();
            self.warn(
                Fault::statement(
                    "the descriptor is not aligned to 64 bytes, as the hardware needs",
                )
                .help(help),
                cursor.statement(),
            );
        }
        let own_name = format!("{name}.kd");
        self.label(&own_name, false, span).map_err(Fault::fatal)?;
        let id = self.symbols.id(&own_name);
        (self.symbols[id].kind, self.symbols[id].binding) = (SymbolKind::Object, Binding::Global);
        self.sizes.push((id, Value::Integer(KIND.size() as i64)));

        let (address, entry, site) = (self.reserve_header(KIND)?, self.value_of(name), self.site);
        let header = RawHeader::llvm_default(KIND, self.target()?);
        self.llvm.descriptors.push(Descriptor {
            name: name.to_owned(),
            address,
            site,
            entry,
            header,
            settings: Vec::with_capacity(COMPUTED.len()),
            given: 0,
        });
        let value = self
            .operate(Operator::Subtract, entry, Value::Address(address), span)
            .map_err(Fault::fatal)?;
        let address =
            Address { offset: address.offset + RawHeader::ENTRY_OFFSET as i64, ..address };
        self.fixups.push(Fixup { address, field: Field::Data(8), value, site, span });
        Ok(())
    }

    /// `.amdhsa_NAME VALUE`, whose name has been read.
    pub(super) fn descriptor_line(
        &mut self,
        written: &str,
        span: Span,
        cursor: &mut Cursor<'_>,
    ) -> Parsed {
        let target = self.target()?;
        let in_any_case = || directive_named(&written.to_ascii_lowercase());
        let Some((name, number)) = directive_named(written).or_else(in_any_case) else {
            let fault = Fault::new(
                span,
                format!("`{}` is no directive of a descriptor on {target}", excerpt(written)),
            );
            let help = did_you_mean(
                written,
                directives().filter(|name| !is_derived(name)).map(|name| format!("{PREFIX}{name}")),
            );
            return Err(self.in_open_block(
                fault.help(help),
                written.starts_with(".amd") && !super::DIRECTIVES.contains(&written),
            ));
        };
        if let Some((_, targets)) = LIMITED.iter().find(|row| !target.is(row.1) && row.0 == name) {
            return Err(Fault::new(span, format!("{target} has no `{written}`"))
                .help(format!("it exists on {targets}")));
        }
        let setting = self.header_setting(name, cursor)?;
        let Some(block) = self.llvm.descriptors.last_mut() else { return Ok(()) };
        if block.given >> number & 1 != 0 {
            return Err(Fault::new(span, format!("the block has `{written}` already")));
        }
        block.given |= 1 << number;
        // The count of user SGPRs is also compared with those that are enabled.
        let is_plain = number < KIND.fields().len() && name != "user_sgpr_count";
        match setting.value {
            Value::Integer(value @ 0..) if is_plain && block.header.set(name, value).is_ok() => {}
            _ => block.settings.push(setting),
        }
        Ok(())
    }

    pub(super) fn encode_descriptor(
        &mut self,
        block: &Descriptor,
        id: TargetId,
    ) -> Located<(RawHeader, Counts)> {
        let mut header = block.header.clone();
        let mut values =
            Values { site: block.site, settings: Vec::with_capacity(block.settings.len()) };
        for setting in &block.settings {
            let at = |fault: Fault| (setting.site, fault.at(setting.span));
            let value = self.symbols.integer(setting.value, setting.span, true).map_err(at)?;
            if value < 0 {
                return Err(at(Fault::statement(format!(
                    "`{PREFIX}{}` cannot be negative, and this is {value}",
                    setting.name
                ))));
            } else if !COMPUTED.contains(&setting.name) {
                header.set(setting.name, value).map_err(|error| at(error.into()))?;
            }
            values.settings.push((*setting, value));
        }
        let (sgprs, reserved) = self.count_sgprs(&values, id)?;
        let counts = Counts { sgprs, reserved, vgprs: count_vgprs(&values, id.target)? };
        let accum_offset = accum_offset(&values, id.target, counts.vgprs)?;
        let blocks = |count: u16, granule: u16| i64::from(count.max(1).div_ceil(granule) - 1);
        let sgprs = if id.target.is(TargetSet::SGPR_INIT_BUG) {
            Header::max_sgprs(id.target)
        } else {
            counts.sgprs
        };
        for (name, value) in [
            (
                "granulated_workitem_vgpr_count",
                blocks(counts.vgprs, Header::vector_granule(id.target)),
            ),
            ("granulated_wavefront_sgpr_count", blocks(sgprs, 8)),
            ("granulated_accum_offset", blocks(accum_offset, 4)),
            ("user_sgpr_count", count_user_sgprs(&values, &header)?),
        ] {
            header.set(name, value).map_err(|error| (block.site, error.into()))?;
        }
        Ok((header, counts))
    }

    fn count_sgprs(&mut self, values: &Values, id: TargetId) -> Located<(u16, ExtraSgprs)> {
        let target = id.target;
        let xnack = values.optional("reserve_xnack_mask", 1)?;
        if let Some(reserved) = xnack.filter(|_| target.is(TargetSet::XNACK)) {
            // Code that leaves the mask no room runs only with XNACK off.
            let needed = if reserved == 0 {
                Feature::Off
            } else if id.xnack == Feature::Off {
                Feature::On
            } else {
                Feature::Any
            };
            self.set_target(TargetId { xnack: needed, ..id })
                .map_err(|fault| values.at("reserve_xnack_mask", fault))?;
        }
        let used = [
            values.optional("reserve_vcc", 1)?.unwrap_or(1),
            values.optional("reserve_flat_scratch", 1)?.unwrap_or(1),
            xnack.unwrap_or(id.may_replay().into()),
        ];
        let extras =
            self.extra_sgprs(used.map(|used| Value::Integer(used.into())), Span::STATEMENT);
        let extras = extras.map_err(|fault| (values.site, fault))?.integer().unwrap_or(0) as u16;
        let is_shared =
            target.generation() < Generation::Gfx8 || target.is(TargetSet::SGPR_INIT_BUG);
        let most = if is_shared {
            Header::max_sgprs(target) - extras
        } else {
            gcn_isa::Bank::Sgpr.count_on(target)
        };
        let [vcc, flat_scratch, xnack] = used.map(|used| used != 0);
        Ok((
            values.required("next_free_sgpr", most)? + extras,
            ExtraSgprs { vcc, flat_scratch, xnack },
        ))
    }
}

/// The settings of one block, each with its value.
struct Values {
    site: Site,
    settings: Vec<(Setting, i64)>,
}

impl Values {
    fn find(&self, name: &str) -> Option<&(Setting, i64)> {
        self.settings.iter().find(|(setting, _)| setting.name == name)
    }

    fn at(&self, name: &str, fault: Fault) -> (Site, Fault) {
        match self.find(name) {
            Some((setting, _)) => (setting.site, fault.at(setting.span)),
            None => (self.site, fault),
        }
    }

    fn optional(&self, name: &str, most: u16) -> Located<Option<u16>> {
        match self.find(name) {
            Some(&(_, value)) if value > most.into() => Err(self.at(
                name,
                Fault::statement(format!(
                    "`{PREFIX}{name}` must be from 0 to {most} here, not {value}"
                )),
            )),
            found => Ok(found.map(|&(_, value)| value as u16)),
        }
    }

    fn required(&self, name: &str, most: u16) -> Located<u16> {
        self.optional(name, most)?.ok_or_else(|| {
            (self.site, Fault::statement(format!("the block needs `{PREFIX}{name}`")))
        })
    }
}

fn count_vgprs(values: &Values, target: Target) -> Located<u16> {
    values.required("next_free_vgpr", if target.is(TargetSet::CDNA2_UP) { 512 } else { 256 })
}

fn accum_offset(values: &Values, target: Target, vgprs: u16) -> Located<u16> {
    if !target.is(TargetSet::CDNA2_UP) {
        return Ok(0);
    }
    let (offset, most) = (values.required("accum_offset", 256)?, vgprs.max(1).next_multiple_of(4));
    if offset == 0 || !offset.is_multiple_of(4) || offset > most {
        let message = format!(
            "`{PREFIX}accum_offset` must be a multiple of 4 from 4 to {}, not {offset}",
            most.min(256)
        );
        return Err(values.at("accum_offset", Fault::statement(message)));
    }
    Ok(offset)
}

fn count_user_sgprs(values: &Values, header: &RawHeader) -> Located<i64> {
    const MOST: u16 = 16;
    let field = |name| header.get(name).unwrap_or(0) as u16;
    let enabled = UserSgprs::from_bits(field("code_properties")).count()
        + field("user_sgpr_kernarg_preload_length");
    let count = values.optional("user_sgpr_count", MOST)?.unwrap_or(enabled.min(MOST));
    if count < enabled {
        let message =
            format!("the block enables {enabled} user SGPRs, but there is room for {count}");
        return Err(values.at("user_sgpr_count", Fault::statement(message)));
    }
    Ok(count.into())
}
