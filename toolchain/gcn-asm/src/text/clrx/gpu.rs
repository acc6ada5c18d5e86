//! CLRX's names of GPUs and of architectures. It tells apart GPUs that are one target to LLVM.

use gcn_isa::Target::{self, *};
use gcn_object::{Feature, TargetId};

use super::choice;
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed, excerpt};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Gpu {
    /// What `.get_gpu` gives.
    pub(super) number: u8,
    /// AMD's name comes first.
    names: &'static [&'static str],
    target: Target,
    /// What a Gallium or ROCm header says of it.
    pub(super) version: [u8; 3],
}

const fn gpu(number: u8, names: &'static [&'static str], target: Target, version: [u8; 3]) -> Gpu {
    Gpu { number, names, target, version }
}

/// The first of a target stands for it.
#[rustfmt::skip]
const GPUS: &[Gpu] = &[
    gpu(0,  &["capeverde", "verde"],                    Gfx601, [0, 0, 0]),
    gpu(1,  &["pitcairn"],                              Gfx601, [0, 0, 0]),
    gpu(2,  &["tahiti"],                                Gfx600, [0, 0, 0]),
    gpu(3,  &["oland"],                                 Gfx602, [0, 0, 0]),
    gpu(8,  &["hainan"],                                Gfx602, [0, 0, 0]),
    gpu(4,  &["bonaire"],                               Gfx704, [7, 0, 0]),
    gpu(5,  &["spectre", "kaveri"],                     Gfx700, [7, 0, 0]),
    gpu(6,  &["spooky"],                                Gfx700, [7, 0, 0]),
    gpu(7,  &["kalindi", "kabini"],                     Gfx703, [7, 0, 0]),
    gpu(12, &["mullins"],                               Gfx703, [7, 0, 0]),
    gpu(9,  &["hawaii"],                                Gfx701, [7, 0, 1]),
    gpu(9,  &["gfx702"],                                Gfx702, [7, 0, 1]),
    gpu(7,  &["gfx705"],                                Gfx705, [7, 0, 5]),
    gpu(11, &["tonga"],                                 Gfx802, [8, 0, 0]),
    gpu(10, &["iceland", "topaz"],                      Gfx802, [8, 0, 0]),
    gpu(11, &["gfx805"],                                Gfx805, [8, 0, 5]),
    gpu(13, &["fiji"],                                  Gfx803, [8, 0, 3]),
    gpu(14, &["carrizo"],                               Gfx801, [8, 0, 1]),
    gpu(18, &["stoney", "dummy"],                       Gfx810, [8, 0, 1]),
    gpu(19, &["ellesmere", "polaris10", "polaris20", "horse"], Gfx803, [8, 0, 4]),
    gpu(20, &["baffin", "polaris11", "polaris21", "goose"],    Gfx803, [8, 0, 4]),
    gpu(21, &["gfx804", "polaris12", "polaris22"],      Gfx803, [8, 0, 4]),
    gpu(22, &["gfx900"],                                Gfx900, [9, 0, 0]),
    gpu(23, &["gfx901"],                                Gfx900, [9, 0, 1]),
    gpu(24, &["gfx902", "vega11"],                      Gfx902, [9, 0, 2]),
    gpu(25, &["gfx903", "raven"],                       Gfx902, [9, 0, 3]),
    gpu(26, &["gfx904"],                                Gfx904, [9, 0, 4]),
    gpu(27, &["gfx905"],                                Gfx904, [9, 0, 5]),
    gpu(28, &["gfx906"],                                Gfx906, [9, 0, 6]),
    gpu(29, &["gfx907"],                                Gfx906, [9, 0, 7]),
    gpu(24, &["gfx909"],                                Gfx909, [9, 0, 2]),
    gpu(24, &["gfx90c"],                                Gfx90c, [9, 0, 12]),
];

impl Gpu {
    /// By one of its own names, and not by its target's.
    fn called(name: &str) -> Option<&'static Self> {
        GPUS.iter().find(|gpu| gpu.names.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    fn of(target: Target) -> Parsed<&'static Self> {
        GPUS.iter().find(|gpu| gpu.target == target).ok_or_else(|| {
            Fault::statement(format!("CLRX's dialect has no {target}; it ends with gfx906")).fatal()
        })
    }

    pub(super) fn name(&self) -> &'static str {
        self.names[0]
    }

    /// An odd stepping of gfx9 stands for XNACK.
    fn id(&self) -> TargetId {
        let has_xnack = self.version[0] == 9 && self.version[2] % 2 == 1;
        TargetId::new(self.target, if has_xnack { Feature::On } else { Feature::Any }, Feature::Any)
    }

    /// What `.get_arch` gives.
    pub(super) fn architecture(&self) -> u8 {
        self.target.generation() as u8 - 6 + u8::from(self.target == Gfx906)
    }
}

pub(super) fn architecture(cursor: &mut Cursor<'_>) -> Parsed<u8> {
    #[rustfmt::skip]
    const NAMES: &[(&str, u8)] = &[
        ("gcn1.0", 0), ("gfx6", 0), ("si", 0),
        ("gcn1.1", 1), ("gfx7", 1), ("ci", 1),
        ("gcn1.2", 2), ("gfx8", 2), ("vi", 2),
        ("gcn1.4", 3), ("gfx9", 3), ("vega", 3),
        ("gcn1.4.1", 4), ("gfx906", 4), ("vega20", 4),
        ("gcn1.5", 5), ("gfx10", 5), ("navi", 5),
        ("gcn1.5.1", 6), ("gfx1011", 6), ("navidl", 6),
    ];
    choice(cursor, "an architecture", NAMES)
}

/// None for the later GPUs that CLRX knows.
fn named(cursor: &mut Cursor<'_>) -> Parsed<Option<&'static Gpu>> {
    let start = cursor.position();
    let name = cursor.name("a GPU")?;
    let later = ["gfx1000", "gfx1010", "gfx1011", "navi10"];
    match (Gpu::called(name), name.parse::<Target>()) {
        (Some(gpu), _) => Ok(Some(gpu)),
        (None, Ok(target)) => Gpu::of(target).map(Some),
        _ if later.iter().any(|known| known.eq_ignore_ascii_case(name)) => Ok(None),
        (None, Err(unknown)) => Err(Fault::new(cursor.since(start), unknown.to_string())),
    }
}

fn not_gcn() -> Fault {
    Fault::statement("this is an RDNA processor; the targets end with gfx9").fatal()
}

impl Assembler<'_> {
    /// Takes note of [`Options::device`](crate::text::Options::device), in either dialect.
    pub(in crate::text) fn apply_device(&mut self, name: &str) -> Parsed {
        match (Gpu::called(name), name.parse::<Target>()) {
            // LLVM's name leaves open which of the target's GPUs is meant. Raven is a gfx902 to
            // LLVM, and one with XNACK to CLRX.
            (Some(gpu), Ok(target)) if target.name() == gpu.name() || target == Gfx902 => {
                self.set_target(target.into()).map(drop)
            }
            (Some(gpu), _) => self.set_gpu(gpu),
            (None, Ok(target)) => self.set_target(target.into()).map(drop),
            (None, Err(_)) => {
                Err(Fault::statement(format!("unknown GPU `{}`", excerpt(name))).fatal())
            }
        }
    }

    /// AMD's name of the GPU, if the options or the source have named one.
    pub(in crate::text) fn device_name(&self) -> Option<String> {
        self.clrx.gpu.map(|gpu| gpu.name().to_owned())
    }

    fn set_gpu(&mut self, gpu: &'static Gpu) -> Parsed {
        self.set_target(gpu.id())?;
        self.clrx.gpu = Some(gpu);
        Ok(())
    }

    pub(super) fn gpu(&mut self) -> Parsed<&'static Gpu> {
        let id = self.target_id()?;
        let with_xnack = GPUS.iter().find(|gpu| {
            id.xnack == Feature::On && gpu.id().xnack == id.xnack && gpu.target == id.target
        });
        self.clrx.gpu.or(with_xnack).map_or_else(|| Gpu::of(id.target), Ok)
    }

    /// `.gpu`.
    pub(super) fn name_gpu(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        self.set_gpu(named(cursor)?.ok_or_else(not_gcn)?)
    }

    /// `.arch`, which stands for its first GPU unless another of it is named already.
    pub(super) fn name_architecture(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let architecture = architecture(cursor)?;
        if self.id.is_some() && self.gpu()?.architecture() == architecture {
            return Ok(());
        }
        let all = GPUS.iter().filter(|gpu| gpu.architecture() == architecture);
        self.set_gpu(all.min_by_key(|gpu| gpu.number).ok_or_else(not_gcn)?)
    }

    /// `.ifgpu`. Where only a target is given, it is the first of its GPUs that is asked about.
    pub(super) fn is_gpu(&mut self, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let (asked, own) = (named(cursor)?, self.gpu()?);
        if self.clrx.gpu.is_none() && asked.is_some_and(|asked| asked.id() == own.id()) {
            self.clrx.gpu = asked;
        }
        Ok(asked.is_some_and(|asked| asked.number == self.clrx.gpu.unwrap_or(own).number))
    }
}
