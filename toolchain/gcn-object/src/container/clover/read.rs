//! Reading Clover's container in each layout and with either ABI.

use gcn_isa::Target;

use super::{CONFIG, CloverArgument, CloverKernel, EXECUTABLE, place_sections};
use crate::abi::layout::align;
use crate::container::bytes::{Reader, text};
use crate::container::elf::{Elf, Loaded};
use crate::container::{ELF, hsa, original};
use crate::error::{bail, ensure, error};
use crate::{
    CloverLayout, CodeObject, Format, Header, HeaderKind, Kernel, Location, Native, RawHeader,
    Result, SectionId, SectionKind, UserSgpr, UserSgprs, sort,
};

const HEADER: u64 = HeaderKind::KernelCode.size() as u64;
const MAX_KERNELS: u32 = 1 << 14;

/// The container has no magic number, but no text has such a start and an ELF header after it.
pub(crate) fn is_clover(bytes: &[u8]) -> bool {
    matches!(Reader::new(bytes, "").words(), Ok([1..=MAX_KERNELS, 1..=0xffff]))
        && bytes.windows(ELF.len()).any(|window| window == ELF)
}

struct Listed {
    name: String,
    required_workgroup: Option<[u32; 3]>,
    offset: u32,
    arguments: Vec<CloverArgument>,
}

/// The kernels, the type of the section with the ELF object, and that object.
fn parse(bytes: &[u8], has_attributes: bool) -> Result<(Vec<Listed>, u32, &[u8])> {
    let mut reader = Reader::new(bytes, "the Clover binary");
    let mut kernels = Vec::new();
    for _ in 0..reader.u32()? {
        let name = text(reader.counted(1)?);
        let mut required_workgroup = None;
        if has_attributes {
            reader.counted(1)?;
            let sizes = Reader::new(reader.counted(8)?, "").words::<6>().unwrap_or_default();
            required_workgroup = Some([sizes[0], sizes[2], sizes[4]]).filter(|s| !s.contains(&0));
        }
        let [_, offset] = reader.words()?;
        let mut entries = Reader::new(reader.counted(24)?, "");
        let arguments = std::iter::from_fn(|| entries.words().ok().map(CloverArgument::from_words));
        kernels.push(Listed { name, required_workgroup, offset, arguments: arguments.collect() });
    }
    for _ in 0..reader.u32()? {
        let [_, kind, _] = reader.words()?;
        let object = Reader::new(reader.counted(1)?, "a section of the Clover binary").counted(1);
        if let Some(object) = object.ok().filter(|object| object.starts_with(ELF)) {
            return Ok((kernels, kind, object));
        }
    }
    bail!("the Clover binary has no section with machine code")
}

pub(crate) fn read(bytes: &[u8], target: Option<Target>) -> Result<CodeObject> {
    let (layout, (listed, _, object)) = match parse(bytes, false) {
        Ok(parts @ (_, EXECUTABLE, _)) => (CloverLayout::Mesa17, parts),
        Ok(parts) => (CloverLayout::Mesa13, parts),
        Err(cause) => (CloverLayout::Mesa21, parse(bytes, true).map_err(|_| cause)?),
    };
    let elf = Elf::read(object)?;
    let mut loaded = Loaded::new(&elf)?;
    loaded.read_relocations(|_| true)?;
    let mut image = loaded.image;
    let code = image.sections.iter().position(|section| section.kind == SectionKind::Code);
    let code = SectionId(code.ok_or_else(|| error!("the Clover binary has no `.text`"))?);
    place_sections(&mut image);
    image.link()?;
    image.symbols.clear();

    let start = |kernel: &Listed| Location { section: code, offset: kernel.offset.into() };
    let first = listed.first().map(|kernel| image.bytes_from(start(kernel)));
    let first = first.and_then(|bytes| RawHeader::parse(HeaderKind::KernelCode, bytes).ok());
    let first = first.filter(|raw| {
        raw.get("amd_code_version_major") == Some(1) && raw.entry_offset() == HEADER as i64
    });
    let named = first.as_ref().and_then(|raw| {
        let part = |name| raw.get(&format!("amd_machine_version_{name}")).unwrap_or(0) as u32;
        hsa::from_version(["major", "minor", "stepping"].map(part)).ok()
    });
    let Some(target) = target.or(named.map(|id| id.target)) else {
        bail!("a Clover binary does not name its GPU; give the target, as with `--target`")
    };
    let format = if first.is_some() { Format::Clover } else { Format::CloverOld };
    let mut object = CodeObject { image, ..CodeObject::new(target.into(), format) };
    object.details.clover_layout = layout;
    object.details.pointer_width = elf.width;
    object.details.compiler = elf.section(".comment").map(|comment| text(&comment.bytes));

    let config = elf.section(CONFIG).map_or(&[][..], |section| &section.bytes);
    let share = config.len() / listed.len().max(1);
    let mut offsets: Vec<_> = listed.iter().map(|kernel| kernel.offset).collect();
    sort::ascending(&mut offsets);
    for (index, entry) in listed.into_iter().enumerate() {
        let by_offset = offsets.partition_point(|&offset| offset < entry.offset);
        let index = if format == Format::CloverOld { by_offset } else { index };
        let mut pairs = Reader::new(&config[index * share..][..share], "");
        let registers = std::iter::from_fn(|| pairs.words().ok()).collect();
        let (name, start) = (&entry.name, start(&entry));
        let native = CloverKernel { arguments: entry.arguments, registers };
        let mut kernel =
            object.clover_kernel(name, start, native).map_err(|e| e.in_kernel(name))?;
        entry.required_workgroup.inspect(|&size| kernel.require_workgroup(size));
        object.kernels.push(kernel);
    }
    object.measure_code();
    std::mem::take(&mut object.kernels).into_iter().for_each(|kernel| object.register(kernel));
    original::read(&elf, &mut object)?;
    Ok(object)
}

impl CodeObject {
    /// The kernel that starts at `start`, with its header if the ABI has one. Its `code_size` is
    /// left zero.
    pub fn clover_kernel(
        &self,
        name: &str,
        start: Location,
        native: CloverKernel,
    ) -> Result<Kernel> {
        let target = self.target();
        let mut kernel = Kernel { entry: start, ..Kernel::new(name, Header::default()) };
        let register = |index: usize| {
            let found =
                native.registers.iter().find(|pair| pair[0] == CloverKernel::REGISTERS[index]);
            found.map(|pair| pair[1])
        };
        if self.format == Format::Clover {
            let raw = RawHeader::parse(HeaderKind::KernelCode, self.image.bytes_from(start))?;
            (kernel.header_location, kernel.entry) = (Some(start), start.after(HEADER));
            kernel.header = raw.decode(target);
            // Mesa goes by the register. The count of bytes only tells how much of that is used.
            let granules = raw.get("granulated_lds_size").unwrap_or(0) as u32;
            if kernel.header.lds.div_ceil(Header::lds_granule(target)) != granules {
                kernel.header.lds = granules * Header::lds_granule(target);
            }
        } else {
            let Some((first, second)) = register(0).zip(register(1)) else {
                bail!("`{CONFIG}` lacks its registers")
            };
            kernel.header = Header {
                user_sgprs: UserSgprs::default().with(UserSgpr::Kernarg),
                scratch: (register(2).unwrap_or(0) >> 12 & 0x1fff) * 16,
                ..Header::from_program_resources(target, [first, second, 0])
            };
            kernel.header.forget_implied_count();
        }
        ensure!(
            !self.image.bytes_from(kernel.entry).is_empty(),
            "it starts past the end of the code"
        );
        kernel.arguments = CloverArgument::place(&native.arguments, self.format)?;
        kernel.kernarg_size = align(CloverArgument::end(&native.arguments, &kernel.arguments), 16);
        kernel.native = Native::Clover(native);
        kernel.check_arguments()?;
        Ok(kernel)
    }
}
