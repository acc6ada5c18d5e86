//! One kernel of a code object.

use gcn_isa::Target;

use crate::{Argument, ArgumentKind, Header, Hidden, Location, Native, Resources};

/// A kernel: its header, its arguments, and where its code lies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// Its name, without `.kd` or other decoration.
    pub name: String,
    /// Its registers, memory and entry state.
    pub header: Header,
    /// Its arguments as the driver sees them, hidden ones included.
    pub arguments: Vec<Argument>,
    /// For a converted kernel, the arguments that it had before, at their offsets in this block.
    pub original: Option<Vec<Argument>>,
    /// The file has no metadata for the kernel, so `arguments` is empty whatever it takes.
    pub arguments_unknown: bool,
    /// The size of the argument block in bytes.
    pub kernarg_size: u32,
    /// The only size of workgroup with which it may be launched.
    pub required_workgroup: Option<[u32; 3]>,
    /// The most work-items in a workgroup.
    pub max_workgroup: u32,
    /// OpenCL's `work_group_size_hint`.
    pub workgroup_hint: Option<[u32; 3]>,
    /// OpenCL's `vec_type_hint`, or the empty string.
    pub vector_type_hint: String,
    /// AMDCL2: it launches kernels itself.
    pub enqueues: bool,
    /// What its container records of it beyond the above.
    pub native: Native,
    /// Where its header structure lies in the image, if the format has one.
    pub header_location: Option<Location>,
    /// Where its first instruction lies in the image.
    pub entry: Location,
    /// The bytes of code from `entry` on.
    pub code_size: u64,
}

impl Kernel {
    /// The most work-items that the hardware takes in a workgroup.
    pub const MAX_WORKGROUP: u32 = 1024;
    /// The most work-items in a workgroup, for a kernel that does not say.
    pub const USUAL_WORKGROUP: u32 = 256;
    /// The most bytes of arguments.
    pub const MAX_BLOCK: usize = 1 << 20;
    /// The most arguments.
    pub const MAX_ARGUMENTS: usize = 4096;

    /// A kernel without arguments, for workgroups of the usual size.
    pub fn new(name: &str, header: Header) -> Self {
        Self {
            name: name.to_owned(),
            header,
            max_workgroup: Self::USUAL_WORKGROUP,
            ..Self::default()
        }
    }

    /// Allows only this size of workgroup.
    pub fn require_workgroup(&mut self, size: [u32; 3]) {
        self.required_workgroup = Some(size);
        self.max_workgroup = size.into_iter().fold(1, u32::saturating_mul);
    }

    /// The arguments that the code reads, hidden ones included.
    pub fn launch_arguments(&self) -> &[Argument] {
        self.original.as_ref().unwrap_or(&self.arguments)
    }

    /// The arguments that a launch passes.
    pub fn parameters(&self) -> impl Iterator<Item = &Argument> {
        self.launch_arguments().iter().filter(|argument| !argument.is_hidden())
    }

    /// The arguments that an OpenCL host sets: the parameters, unless the kernel was converted.
    pub fn host_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| !argument.is_hidden())
    }

    /// Where the kernel expects a value from the driver, if it does.
    pub fn hidden(&self, hidden: Hidden) -> Option<&Argument> {
        self.launch_arguments()
            .iter()
            .find(|argument| argument.kind == ArgumentKind::Hidden(hidden))
    }

    /// Its registers and memory, and its occupancy with the largest workgroup that it allows.
    pub fn resources(&self, target: Target) -> Resources {
        Resources::new(target, &self.header, self.max_workgroup)
    }
}
