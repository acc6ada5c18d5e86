//! The size and shape of a launch.

use std::fmt;

use gcn_object::Dispatch;

use crate::{Error, Result};

/// The work-items of a launch, in one, two or three dimensions.
///
/// A grid always consists of whole workgroups, so a kernel may run on more work-items than were
/// asked for and must guard its accesses. A grid with no work-items launches nothing.
///
/// The workgroup is the one given to [`workgroup`](Self::workgroup), else the kernel's
/// `workgroup_size`, else one wave: 64, 8 × 8 or 4 × 4 × 4.
///
/// ```
/// use gcn_runtime::Grid;
///
/// let line = Grid::covering(1000).workgroup(256); // 1024 work-items
/// let image = Grid::covering([1920, 1080]).workgroup([16, 16]);
/// let tiles = Grid::groups([4, 4]).workgroup([8, 8]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    extent: Extent,
    unit: Unit,
    workgroup: Option<Extent>,
    offset: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    WorkItems,
    Workgroups,
}

/// A size or an offset: a `usize`, or an array of up to three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent([Option<usize>; 3]);

impl From<usize> for Extent {
    fn from(x: usize) -> Self {
        Self([Some(x), None, None])
    }
}

impl From<[usize; 1]> for Extent {
    fn from([x]: [usize; 1]) -> Self {
        x.into()
    }
}

impl From<[usize; 2]> for Extent {
    fn from([x, y]: [usize; 2]) -> Self {
        Self([Some(x), Some(y), None])
    }
}

impl From<[usize; 3]> for Extent {
    fn from(sizes: [usize; 3]) -> Self {
        Self(sizes.map(Some))
    }
}

impl Extent {
    fn dimensions(self) -> usize {
        self.0.iter().flatten().count()
    }

    fn or(self, missing: usize) -> [usize; 3] {
        self.0.map(|size| size.unwrap_or(missing))
    }
}

impl Grid {
    /// Enough whole workgroups to hold this many work-items.
    pub fn covering(work_items: impl Into<Extent>) -> Self {
        Self { extent: work_items.into(), unit: Unit::WorkItems, workgroup: None, offset: None }
    }

    /// This many workgroups.
    pub fn groups(workgroups: impl Into<Extent>) -> Self {
        Self { unit: Unit::Workgroups, ..Self::covering(workgroups) }
    }

    /// Sets the size of a workgroup. If the kernel has a `workgroup_size`, the two must agree.
    #[must_use]
    pub fn workgroup(self, size: impl Into<Extent>) -> Self {
        Self { workgroup: Some(size.into()), ..self }
    }

    /// Sets the global offset, which the kernel reads as `global_offset_x`, `_y` and `_z`.
    /// Workgroup ids do not include it. It is an error for a kernel that reads none.
    #[must_use]
    pub fn offset(self, offset: impl Into<Extent>) -> Self {
        Self { offset: Some(offset.into()), ..self }
    }

    /// Works out the grid for one kernel on one device, and checks it against their limits.
    pub(crate) fn resolve(&self, limits: &GridLimits) -> Result<Dispatch> {
        let workgroup = self.choose_workgroup(limits)?;
        let (extent, offset) = (self.extent.or(1), self.offset.map_or([0; 3], |at| at.or(0)));
        if offset != [0; 3] && !limits.reads_offset {
            return Err(Error::input(
                "the grid has an offset, but the kernel reads none; \
                 add `global_offset_x` to the id in the kernel, or drop the offset",
            ));
        }
        let given = [Some(self.extent), self.workgroup, self.offset];
        let given = given.iter().flatten().map(|extent| extent.dimensions());
        let implied = workgroup.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1);
        let mut dispatch = Dispatch {
            dimensions: given.fold(implied, usize::max) as u8,
            grid: [0; 3],
            workgroup: workgroup.map(|size| size as u16),
            offset: [0; 3],
        };
        for axis in 0..3 {
            let (size, group) = (extent[axis] as u128, workgroup[axis] as u128);
            let work_items = match self.unit {
                Unit::WorkItems => size.next_multiple_of(group),
                Unit::Workgroups => size * group,
            };
            let end = work_items + offset[axis] as u128;
            if end > u32::MAX.into() {
                return Err(Error::input(format!(
                    "the grid ends at work-item {end} in {}, and the limit is {}; \
                     split the launch, or use more dimensions",
                    ["x", "y", "z"][axis],
                    u32::MAX
                )));
            }
            dispatch.grid[axis] = work_items as u32;
            dispatch.offset[axis] = offset[axis] as u64;
        }
        Ok(dispatch)
    }

    fn choose_workgroup(&self, limits: &GridLimits) -> Result<[usize; 3]> {
        let size = match (self.workgroup.map(|size| size.or(1)), limits.required_workgroup) {
            (Some(given), Some(required)) if given != required => {
                return Err(Error::input(format!(
                    "the workgroup is {}, but the kernel requires {}",
                    Size(given),
                    Size(required)
                )));
            }
            (Some(size), _) | (None, Some(size)) => size,
            (None, None) if limits.kernel_workgroup < 64 => [limits.kernel_workgroup, 1, 1],
            (None, None) => [[64, 1, 1], [8, 8, 1], [4, 4, 4]][self.extent.dimensions() - 1],
        };
        let total = size.iter().fold(1usize, |total, &size| total.saturating_mul(size));
        let problem = if total == 0 {
            "has no work-items".to_owned()
        } else if total > limits.device_workgroup {
            format!("is over the device's limit of {} work-items", limits.device_workgroup)
        } else if total > limits.kernel_workgroup {
            format!(
                "is over the kernel's limit of {} work-items; \
                 in `gcn_kernel!`, `max_workgroup_size` raises the limit",
                limits.kernel_workgroup
            )
        } else {
            return Ok(size);
        };
        Err(Error::input(format!("a workgroup of {} {problem}", Size(size))))
    }
}

/// What a kernel and its device ask of a grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridLimits {
    pub(crate) required_workgroup: Option<[usize; 3]>,
    pub(crate) kernel_workgroup: usize,
    pub(crate) device_workgroup: usize,
    pub(crate) reads_offset: bool,
}

/// Prints `16 x 16`.
struct Size([usize; 3]);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [x, 1, 1] => write!(f, "{x}"),
            [x, y, 1] => write!(f, "{x} x {y}"),
            [x, y, z] => write!(f, "{x} x {y} x {z}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: GridLimits = GridLimits {
        required_workgroup: None,
        kernel_workgroup: 256,
        device_workgroup: 1024,
        reads_offset: true,
    };
    const TILED: GridLimits = GridLimits { required_workgroup: Some([16, 16, 1]), ..FREE };

    fn work_items(grid: Grid, limits: GridLimits) -> [u32; 3] {
        grid.resolve(&limits).unwrap().grid
    }

    #[test]
    fn grids_are_whole_workgroups() {
        assert_eq!(work_items(Grid::covering(1000), FREE), [1024, 1, 1]);
        assert_eq!(work_items(Grid::covering(1000).workgroup(100), FREE), [1000, 1, 1]);
        assert_eq!(work_items(Grid::covering([9, 8]), FREE), [16, 8, 1]);
        assert_eq!(work_items(Grid::covering([17, 1]), TILED), [32, 16, 1]);
        assert_eq!(work_items(Grid::groups([2, 3, 4]), TILED), [32, 48, 4]);
        assert_eq!(Grid::groups(2).resolve(&TILED).unwrap().dimensions, 2);
        assert_eq!(work_items(Grid::covering(0), FREE), [0, 1, 1]);
    }

    #[test]
    fn limits_are_enforced() {
        let deaf = GridLimits { reads_offset: false, ..FREE };
        for (grid, limits, text) in [
            (Grid::covering(64).workgroup(0), FREE, "no work-items"),
            (Grid::covering(64).workgroup(257), FREE, "kernel's limit of 256"),
            (Grid::covering(64).workgroup([usize::MAX; 3]), FREE, "device's limit of 1024"),
            (Grid::covering(64).workgroup(256), TILED, "requires 16 x 16"),
            (Grid::covering(u32::MAX as usize), FREE, "4294967296 in x"),
            (Grid::groups([1, usize::MAX]), FREE, "in y"),
            (Grid::covering(64).offset(u32::MAX as usize), FREE, "in x"),
            (Grid::covering(64).offset(1), deaf, "reads none"),
        ] {
            let error = grid.resolve(&limits).unwrap_err().to_string();
            assert!(error.contains(text), "{error}");
        }
    }
}
