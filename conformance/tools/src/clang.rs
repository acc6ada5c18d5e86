//! Compiling OpenCL C for AMD GPUs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fmt, fs};

use gcn_isa::Target;

use crate::{Tool, cache, llvm};

/// One way to run clang. Results are cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clang {
    /// [`Tool::CLANG_19`] or [`Tool::CLANG_22`].
    pub compiler: Tool,
    /// The processor.
    pub target: Target,
    /// The digit of `-O`.
    pub level: u8,
    /// The code object's version: 4 or 5.
    pub code_object_version: u8,
    /// Further options.
    pub options: &'static [&'static str],
}

impl Clang {
    /// clang 19 at `-O2`, for code object v4.
    pub fn new(target: Target) -> Self {
        Self { compiler: Tool::CLANG_19, target, level: 2, code_object_version: 4, options: &[] }
    }

    /// The `-S` output for `source`.
    pub fn assembly(self, source: &str) -> String {
        llvm::text(self.run(&self.compiling(), source))
    }

    /// The listing of the machine IR behind [`assembly`](Self::assembly), as the code generator's
    /// `pass` leaves it. `-stop-after` would take the functions in another order, and so give other
    /// code.
    pub fn machine_ir(self, pass: &str, source: &str) -> String {
        let print = ["-mllvm".to_owned(), format!("-print-after={pass}")];
        let arguments = [self.compiling(), print.into(), self.common()].concat();
        llvm::text(self.compiler.cached_stderr(&arguments, source.as_bytes()))
    }

    /// The code generator that reads this compiler's machine IR.
    pub fn llc(self) -> Tool {
        if self.compiler == Tool::CLANG_22 { Tool::LLC_22 } else { Tool::LLC_19 }
    }

    /// The loadable code object for `source`. It is made from [`assembly`](Self::assembly) by the
    /// same clang, so that the source is compiled once for both.
    pub fn code_object(self, source: &str) -> Vec<u8> {
        llvm::link(&self.run(&["-x", "assembler", "-c"].map(String::from), &self.assembly(source)))
    }

    /// The options that turn OpenCL C into assembly.
    fn compiling(self) -> Vec<String> {
        let libraries = format!("--rocm-device-lib-path={}", DEVICE_LIBRARIES.display());
        let level = format!("-O{}", self.level);
        let mut options = vec!["-x", "cl", "-cl-std=CL1.2", "-S", &level, &libraries];
        // The libraries read a denormal switch that clang 22 no longer links of its own accord.
        let switch = DEVICE_LIBRARIES.join("oclc_daz_opt_off.bc").display().to_string();
        if self.compiler == Tool::CLANG_22 {
            options.extend(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", &switch]);
        }
        options.iter().chain(self.options).map(|&option| option.to_owned()).collect()
    }

    fn common(self) -> Vec<String> {
        let processor = format!("-mcpu={}", self.target);
        let version = format!("-mcode-object-version={}", self.code_object_version);
        ["--target=amdgcn-amd-amdhsa", &processor, &version, "-o", "-", "-"]
            .map(String::from)
            .into()
    }

    fn run(self, options: &[String], input: &str) -> Vec<u8> {
        self.compiler.cached_stdout(&[options, &self.common()].concat(), input.as_bytes())
    }
}

impl fmt::Display for Clang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { compiler, target, level, code_object_version, options } = self;
        write!(f, "{} {target} -O{level} v{code_object_version}", compiler.name())?;
        options.iter().try_for_each(|option| write!(f, " {option}"))
    }
}

/// A copy of ROCm's device libraries. Those that predate gfx942 get gfx940's file for it.
static DEVICE_LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let listing = Tool::new("dpkg", "dpkg").run(&["-L", "rocm-device-libs"], &[]).stdout;
    let listing = llvm::text(listing);
    let files: Vec<_> = listing.lines().filter(|line| line.ends_with(".bc")).collect();
    assert!(!files.is_empty(), "no device libraries; install the package rocm-device-libs");
    cache::path("device-libraries", &files, |folder| {
        fs::create_dir(folder).expect("the cache folder is writable");
        for file in files.iter().map(Path::new) {
            let name = file.file_name().expect("a library has a name");
            fs::copy(file, folder.join(name)).expect("a device library is readable");
        }
        let version = |number| folder.join(format!("oclc_isa_version_{number}.bc"));
        if !version(942).exists() {
            fs::copy(version(940), version(942)).expect("the device libraries know gfx940");
        }
    })
});
