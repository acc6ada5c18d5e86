//! The back end on ROCr, the HSA runtime of ROCm.

mod agent;
mod api;
mod executable;
mod health;
mod memory;
mod queue;

use std::sync::Arc;

use gcn_object::{CodeObject, TargetId};

use self::agent::Agent;
use self::api::Api;
use self::queue::Queue;
use super::{Driver, Memory, Program};
use crate::info::{ALIGNMENT, Info};
use crate::{Backend, Format, Found, Result};

const DRIVER: &str = "ROCr";

/// Every GPU that ROCr knows, or the reason that there is none.
pub(crate) fn find() -> Vec<Found> {
    let nothing = |why: &dyn std::fmt::Display| vec![Found::nothing(Backend::Rocr, why)];
    match Api::get().map(Agent::all) {
        Err(why) => nothing(&why),
        Ok(Err(error)) => nothing(&error),
        Ok(Ok(agents)) if agents.is_empty() => nothing(&"ROCr is installed, but reports no GPU"),
        Ok(Ok(agents)) => agents.into_iter().enumerate().map(describe).collect(),
    }
}

fn describe((index, agent): (usize, Agent)) -> Found {
    let Ok(id) = agent.target_id.parse::<TargetId>() else {
        let why =
            format!("{} is no GCN or CDNA processor that this version knows", agent.target_id);
        return Found::unusable(Backend::Rocr, index, &agent.product, DRIVER, why);
    };
    let formats = [Format::HsaV4, Format::HsaV5, Format::HsaV3, Format::HsaV2, Format::HsaV6];
    let info = Info {
        backend: Backend::Rocr,
        name: agent.product.clone(),
        driver: DRIVER.to_owned(),
        id,
        formats: formats.into_iter().filter(|format| format.supports(id.target)).collect(),
        max_workgroup: agent.max_workgroup as usize,
        lds: agent.lds_bytes.try_into().unwrap_or(u32::MAX),
        has_gds: false,
        locals_follow_lds: true,
        alignment: ALIGNMENT,
        pointer_width: None,
    };
    Found::usable(index, info, move || Ok(Box::new(Rocr(Arc::new(Queue::new(agent.clone())?)))))
}

struct Rocr(Arc<Queue>);

impl Driver for Rocr {
    fn allocate(&self, size: usize, contents: Option<&[u8]>) -> Result<Box<dyn Memory>> {
        Ok(Box::new(memory::Allocation::new(&self.0, size, contents)?))
    }

    fn load(&self, bytes: &[u8], object: &Arc<CodeObject>) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(executable::Loaded::new(&self.0, bytes, object)?))
    }

    fn finish(&self) -> Result<()> {
        self.0.finish()
    }
}
