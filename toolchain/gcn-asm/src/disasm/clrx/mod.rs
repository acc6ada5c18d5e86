//! Prints the code objects of AMDCL2, Clover and Catalyst in CLRX's dialect.

mod arguments;
mod header;

use gcn_object::{
    CatalystKernel, CloverKernel, CodeObject, DriverBuild, Feature, Format, HeaderKind, Kernel,
    Location, Native, PointerWidth, SectionId, SectionKind,
};

use super::contents::{Block, Printer};
use super::names::{quoted, spelt};

/// The oldest driver that AMDCL2 is written for.
const FIRST_WRITTEN: DriverBuild = DriverBuild::new(2004, 6);

/// The two ways to print a format. The second is for what the first cannot say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Usual,
    /// AMDCL2's kernels share a section, and Clover's headers are numbers.
    Verbatim,
}

pub(super) fn print(printer: &mut Printer<'_>, style: Style) {
    let object = printer.object;
    let shares_code = match object.format {
        Format::Amdcl2 => style == Style::Verbatim,
        format => format != Format::Catalyst,
    };
    program(printer, shares_code);
    for kernel in object.kernels.iter().filter(|_| shares_code) {
        printer.names.add(kernel.header_location.unwrap_or(kernel.entry), &kernel.name, None);
        if let Some(start) = kernel
            .header_location
            .filter(|_| object.format == Format::Amdcl2 || style == Style::Usual)
        {
            let size = HeaderKind::KernelCode.size() as u64;
            printer.blocks.insert(start, Block { size, text: format!("    .skip {size}\n") });
        }
    }
    printer.name_targets();
    data(printer);
    for kernel in &object.kernels {
        printer.line(format_args!("\n.kernel {}", spelt(&kernel.name)));
        match &kernel.native {
            Native::Clover(native) => clover(printer, kernel, native, style),
            Native::Catalyst(native) => catalyst(printer, native),
            _ => amdcl2(printer, kernel),
        }
        if !shares_code {
            printer.line("    .text");
            printer.contents(kernel.entry, kernel.code_size);
        }
    }
    if let Some(first) = object.kernels.first().filter(|_| shares_code) {
        printer.line("\n.text");
        printer.contents(Location { offset: 0, ..first.entry }, u64::MAX);
    }
}

/// The directives that choose the format, the GPU and the driver.
fn program(printer: &mut Printer<'_>, shares_code: bool) {
    let (object, details) = (printer.object, &printer.object.details);
    printer.line(match object.format {
        Format::Amdcl2 => ".amdcl2",
        Format::Catalyst => ".amd",
        _ => ".gallium",
    });
    printer.line(format_args!(".gpu {}", gpu(object)));
    printer.line(if details.pointer_width == PointerWidth::Bits64 { ".64bit" } else { ".32bit" });
    for (directive, value) in
        [".arch_minor", ".arch_stepping"].into_iter().zip(details.isa_override)
    {
        value.inspect(|value| printer.line(format_args!("{directive} {value}")));
    }
    if !details.compile_options.is_empty() {
        printer.line(format_args!(".compile_options {}", quoted(&details.compile_options)));
    }
    let compiler = details.compiler.as_deref().map(quoted);
    if let Some(Native::Clover(first)) = object.kernels.first().map(|kernel| &kernel.native) {
        let mesa = details.clover_layout.mesa_version();
        let llvm = match object.format {
            Format::Clover => 40_000,
            _ if first.registers.len() < CloverKernel::REGISTERS.len() => 30_800,
            _ => 30_900,
        };
        printer.line(format_args!(".driver_version {mesa}\n.llvm_version {llvm}"));
        compiler.inspect(|compiler| {
            printer.line(format_args!(".section .comment\n    .ascii {compiler}"))
        });
        return;
    }
    let directive = if object.format == Format::Amdcl2 { ".acl_version" } else { ".driver_info" };
    compiler.inspect(|compiler| printer.line(format_args!("{directive} {compiler}")));
    match details.driver_build {
        Some(build) if object.format == Format::Amdcl2 && build < FIRST_WRITTEN => {
            printer.line(format_args!(
                "# The binary is for build {build}, which is read but not written."
            ));
            printer.line(format_args!(".driver_version {}", FIRST_WRITTEN.number()));
        }
        Some(build) => printer.line(format_args!(".driver_version {}", build.number())),
        None => {}
    }
    if shares_code {
        printer.line(".hsalayout");
    }
}

/// CLRX counts a gfx9 with XNACK as the next stepping.
fn gpu(object: &CodeObject) -> String {
    match (&object.details.device, object.target().version()) {
        (_, [9, 0, stepping @ (0 | 2 | 4 | 6)]) if object.id.xnack == Feature::On => {
            format!("gfx90{}", stepping + 1)
        }
        (Some(device), _) => device.clone(),
        (None, _) => object.target().to_string(),
    }
}

fn data(printer: &mut Printer<'_>) {
    for (index, section) in printer
        .object
        .image
        .sections
        .iter()
        .enumerate()
        .filter(|(_, section)| !section.bytes.is_empty())
    {
        let directive = match section.kind {
            SectionKind::ReadOnly => ".globaldata",
            SectionKind::Data => ".rwdata",
            SectionKind::Zeroed => ".bssdata",
            SectionKind::Code => continue,
        };
        printer.line(format_args!("\n{directive}\n    .balign {}", section.alignment));
        printer.contents(Location { section: SectionId(index), offset: 0 }, u64::MAX);
    }
}

fn amdcl2(printer: &mut Printer<'_>, kernel: &Kernel) {
    let Some(raw) = printer.object.raw_header(kernel) else { return };
    printer.line("    .hsaconfig");
    let sizes = |directive: &str, [x, y, z]: [u32; 3]| format!("{directive} {x}, {y}, {z}");
    let mut settings = header::settings(&raw);
    settings.extend(kernel.enqueues.then(|| ".useenqueue".to_owned()));
    settings.extend(kernel.required_workgroup.map(|size| sizes(".reqd_work_group_size", size)));
    settings.extend(kernel.workgroup_hint.map(|size| sizes(".work_group_size_hint", size)));
    settings.extend(
        Some(&kernel.vector_type_hint)
            .filter(|hint| !hint.is_empty())
            .map(|hint| format!(".vectypehint {}", spelt(hint))),
    );
    settings.extend(
        kernel
            .arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| arguments::amdcl2(argument, index)),
    );
    indented(printer, settings);
    control_directives(printer, raw.bytes());
}

fn clover(printer: &mut Printer<'_>, kernel: &Kernel, native: &CloverKernel, style: Style) {
    printer.line("    .args");
    indented(printer, native.arguments.iter().map(arguments::clover));
    printer.line("    .proginfo");
    indented(
        printer,
        native
            .registers
            .iter()
            .map(|[address, value]| format!(".entry {address:#x}, {value:#010x}")),
    );
    if let Some(raw) = printer.object.raw_header(kernel).filter(|_| style == Style::Usual) {
        printer.line("    .config");
        let float_mode = format!(".hsa_floatmode {:#x}", raw.get("float_mode").unwrap_or(0));
        indented(printer, header::settings(&raw).into_iter().chain([float_mode]));
        control_directives(printer, raw.bytes());
    }
}

/// The second half of `amd_kernel_code_t`.
fn control_directives(printer: &mut Printer<'_>, header: &[u8]) {
    let half = &header[header.len() / 2..];
    if half.iter().any(|&byte| byte != 0) {
        printer.line("    .control_directive");
        printer.plain_data(half);
    }
}

fn catalyst(printer: &mut Printer<'_>, native: &CatalystKernel) {
    printer.line("    .header");
    printer.plain_data(&native.header);
    printer.line("    .metadata");
    indented(
        printer,
        native.metadata.split_inclusive('\n').map(|line| format!(".ascii {}", quoted(line))),
    );
    if let Some(data) = &native.data {
        printer.line("    .data");
        printer.plain_data(data);
    }
    for (kind, bytes) in &native.notes {
        printer.line(format_args!("    .calnote {kind}"));
        printer.plain_data(bytes);
    }
}

fn indented(printer: &mut Printer<'_>, lines: impl IntoIterator<Item = String>) {
    lines.into_iter().for_each(|line| printer.line(format_args!("        {line}")));
}
