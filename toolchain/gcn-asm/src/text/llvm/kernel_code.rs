//! `.amd_kernel_code_t`: the header of code object v2.

use gcn_isa::Target;
use gcn_object::{HeaderKind, RawHeader};

use super::header::Setting;
use crate::suggest::did_you_mean;
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed, excerpt};
use crate::text::origin::Site;
use crate::text::value::Address;

const KIND: HeaderKind = HeaderKind::KernelCode;

#[derive(Debug)]
pub(super) struct KernelCode {
    pub(super) address: Address,
    pub(super) site: Site,
    settings: Vec<Setting>,
}

impl Assembler<'_> {
    pub(super) fn begin_kernel_code(&mut self) -> Parsed {
        let address = self.reserve_header(KIND)?;
        self.llvm.kernel_codes.push(KernelCode { address, site: self.site, settings: Vec::new() });
        Ok(())
    }

    /// `name = value`.
    pub(super) fn kernel_code_line(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let name = cursor.name("a field, or `.end_amd_kernel_code_t`")?;
        let Some(field) = KIND.field(&name.to_ascii_lowercase()) else {
            let names = KIND.fields().iter().flat_map(|field| [field.name, field.alias]);
            let fault = Fault::new(
                cursor.since(start),
                format!("`amd_kernel_code_t` has no field `{}`", excerpt(name)),
            );
            return Err(
                self.in_open_block(fault.help(did_you_mean(name, names)), cursor.peek() == b'=')
            );
        };
        cursor.expect(b'=')?;
        let setting = self.header_setting(field.name, cursor)?;
        if let Some(block) = self.llvm.kernel_codes.last_mut() {
            // The last word on a field stands, so a loop adds nothing.
            block.settings.retain(|earlier| earlier.name != field.name);
            block.settings.push(setting);
        }
        Ok(())
    }

    pub(super) fn encode_kernel_code(&mut self, block: &KernelCode, target: Target) -> RawHeader {
        let mut header = RawHeader::llvm_default(KIND, target);
        for setting in &block.settings {
            let result =
                self.symbols.integer(setting.value, setting.span, true).and_then(|value| {
                    match (setting.name, value) {
                        // LLVM reads this one and leaves it out.
                        ("max_scratch_backing_memory_byte_size", _) => Ok(()),
                        ("wavefront_size", 5) | ("enable_wavefront_size32", 1) => Err(Fault::new(
                            setting.span,
                            format!("{target} has only waves of 64 work-items"),
                        )),
                        _ => header
                            .set(setting.name, value)
                            .map_err(|error| Fault::from(error).at(setting.span)),
                    }
                });
            if let Err(fault) = result {
                self.fail_at(setting.site, fault);
            }
        }
        header
    }
}
