//! `--grid`, `--workgroup` and `--offset`.

use clap::Args;
use gcn_object::Kernel;
use gcn_runtime::{Extent, Grid};

use super::number;
use crate::failure::{Failure, Result};

#[derive(Args, Debug)]
pub(super) struct ShapeOptions {
    /// The work-items in all, which are rounded up to whole workgroups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = |text: &str| Axes::parse(text, 1))]
    grid: Axes,
    /// The work-items in a workgroup [default: the size that the kernel requires]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = |text: &str| Axes::parse(text, 1))]
    workgroup: Option<Axes>,
    /// The global offset
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = |text: &str| Axes::parse(text, 0))]
    offset: Option<Axes>,
}

/// The shape of one kernel's launch.
pub(super) struct Shape {
    pub(super) grid: Grid,
    /// As asked for, and so before any rounding.
    pub(super) work_items: [u32; 3],
    pub(super) workgroup: [u32; 3],
}

impl ShapeOptions {
    pub(super) fn of(&self, kernel: &Kernel) -> Result<Shape> {
        let mut grid = Grid::covering(self.grid.extent());
        if let Some(workgroup) = &self.workgroup {
            grid = grid.workgroup(workgroup.extent());
        }
        if let Some(offset) = &self.offset {
            grid = grid.offset(offset.extent());
        }
        let given = self.workgroup.as_ref().map(|workgroup| workgroup.or(1));
        let required = kernel.required_workgroup.filter(|size| !size.contains(&0));
        let workgroup = given.or(required).ok_or_else(|| {
            Failure::usage(format!("`{}` requires no size, so add `--workgroup`", kernel.name))
        })?;
        Ok(Shape { grid, work_items: self.grid.or(1), workgroup })
    }
}

impl Shape {
    /// Says so if more work-items will run than were asked for.
    pub(super) fn rounding(&self) -> Option<String> {
        let mut axes = self.work_items.into_iter().zip(self.workgroup);
        let (size, group) = axes.find(|(size, group)| size % group != 0)?;
        let whole = u64::from(size).next_multiple_of(group.into());
        Some(format!("the grid of {size} is rounded up to {whole}, whole workgroups"))
    }
}

/// One to three numbers, x first.
#[derive(Clone, Debug)]
pub(super) struct Axes(Vec<u32>);

impl Axes {
    pub(super) fn parse(text: &str, least: u64) -> std::result::Result<Self, String> {
        let parse = |text: &str| {
            let number = number::bounded(text, "number", least..=u32::MAX.into());
            let hint =
                if text.contains(['x', 'X', ' ']) { "; put commas between axes" } else { "" };
            number.map(|number| number as u32).map_err(|fault| fault + hint)
        };
        match text.split(',').map(parse).collect::<std::result::Result<Vec<_>, _>>()? {
            numbers if numbers.len() > 3 => Err("there are at most three dimensions".to_owned()),
            numbers => Ok(Self(numbers)),
        }
    }

    pub(super) fn or(&self, missing: u32) -> [u32; 3] {
        std::array::from_fn(|axis| *self.0.get(axis).unwrap_or(&missing))
    }

    fn extent(&self) -> Extent {
        let [x, y, z] = self.or(1).map(|number| number as usize);
        [x.into(), [x, y].into(), [x, y, z].into()][self.0.len() - 1]
    }
}
