//! How a code object names its processor, XNACK and SRAM ECC.

use gcn_isa::{Target, TargetSet};

use crate::container::bytes::{Reader, Writer};
use crate::error::{bail, ensure, error};
use crate::{Feature, Format, Result, TargetId};

/// The processors whose next stepping stands for themselves with XNACK on.
const ODD_STEPPING: TargetSet =
    TargetSet::of(&[Target::Gfx900, Target::Gfx902, Target::Gfx904, Target::Gfx906]);

/// `e_flags`.
pub(super) fn flags(id: TargetId, format: Format) -> u32 {
    let field = |feature, targets| match feature {
        _ if !id.target.is(targets) => 0,
        Feature::Any => 1,
        Feature::Off => 2,
        Feature::On => 3,
    };
    let features = match format.has_any_feature() {
        true => field(id.xnack, TargetSet::XNACK) | field(id.sram_ecc, TargetSet::SRAM_ECC) << 2,
        false => u32::from(id.xnack == Feature::On) | u32::from(id.sram_ecc == Feature::On) << 1,
    };
    u32::from(id.target.elf_machine()) | features << 8
}

/// The features are as the file has them, even those that the processor lacks.
pub(super) fn from_flags(flags: u32, format: Format) -> Result<TargetId> {
    let machine = flags as u8;
    let Some(&target) = Target::ALL.iter().find(|target| target.elf_machine() == machine) else {
        ensure!(machine != 0, "the code object names no processor; build it with `-mcpu`");
        bail!(
            "the code object is for processor {machine:#x}, which is none of {}",
            TargetSet::ALL.iter().map(Target::name).collect::<Vec<_>>().join(", ")
        )
    };
    let [xnack, sram_ecc] = if format.has_any_feature() {
        let settings = [Feature::Any, Feature::Any, Feature::Off, Feature::On];
        [8, 10].map(|shift| settings[flags as usize >> shift & 3])
    } else {
        [8, 9].map(|shift| if flags >> shift & 1 == 0 { Feature::Any } else { Feature::On })
    };
    Ok(TargetId { target, xnack, sram_ecc })
}

/// The version that HSA v2's ISA note has for the processor in these modes.
pub(super) fn version(id: TargetId) -> Result<[u32; 3]> {
    let target = id.target;
    let [major, minor, stepping] = target.version().map(u32::from);
    ensure!(id.sram_ecc != Feature::On, "hsa_v2 cannot have SRAM ECC on; later versions can");
    let version = [major, minor, stepping + u32::from(target.is(ODD_STEPPING) && id.may_replay())];
    ensure!(
        from_version(version)?.xnack == id.xnack,
        "hsa_v2 cannot have XNACK {} on {target}; later versions can",
        if id.may_replay() { "on" } else { "off" }
    );
    Ok(version)
}

/// The processor and modes that ROCr takes a version for.
pub(crate) fn from_version(version: [u32; 3]) -> Result<TargetId> {
    let (plain, xnack) = match version {
        [8, 0, 0] => ([8, 0, 2], false),
        [8, 0, 4] => ([8, 0, 3], false),
        [8, 0, 1] | [8, 1, 0] => (version, true),
        [9, 0, stepping @ ..8] => ([9, 0, stepping & !1], stepping & 1 != 0),
        _ => (version, false),
    };
    let found = Target::ALL.iter().find(|target| target.version().map(u32::from) == plain);
    let [major, minor, stepping] = version;
    let target = found.ok_or_else(|| error!("no target has the ISA {major}.{minor}.{stepping}"))?;
    Ok(TargetId::new(*target, xnack.into(), Feature::Off))
}

/// The contents of an ISA note, without the final NUL, which AMDCL2 leaves out.
pub(crate) fn isa_note(version: [u32; 3]) -> Vec<u8> {
    let mut bytes = vec![4, 0, 7, 0];
    bytes.words(&version);
    bytes.extend_from_slice(b"AMD\0AMDGPU");
    bytes
}

/// The version in the contents of an ISA note.
pub(crate) fn isa_version(note: &[u8]) -> Result<[u32; 3]> {
    Reader::new(note, "the ISA note").at(4).words()
}
