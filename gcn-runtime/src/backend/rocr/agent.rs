//! The GPUs that ROCr knows, and their memory pools.

use std::ptr::NonNull;

use super::api::{Api, Handle, call, gather};
use crate::backend::c_text;
use crate::{Error, ErrorKind, Result};

const AGENT_PROFILE: u32 = 4;
const AGENT_WORKGROUP_MAX_SIZE: u32 = 8;
const AGENT_DEVICE: u32 = 17;
const AGENT_ISA: u32 = 19;
const AGENT_PRODUCT_NAME: u32 = 0xa009;
const DEVICE_CPU: u32 = 0;
const DEVICE_GPU: u32 = 1;
const ISA_NAME_LENGTH: u32 = 0;
const ISA_NAME: u32 = 1;

const POOL_SEGMENT: u32 = 0;
const POOL_GLOBAL_FLAGS: u32 = 1;
const POOL_SIZE: u32 = 2;
const POOL_ALLOC_ALLOWED: u32 = 5;
const SEGMENT_GLOBAL: u32 = 0;
const SEGMENT_GROUP: u32 = 3;
const FLAG_KERNARG: u32 = 1;
const FLAG_COARSE_GRAINED: u32 = 4;

/// A GPU agent.
#[derive(Clone)]
pub(super) struct Agent {
    pub(super) api: &'static Api,
    pub(super) handle: Handle,
    pub(super) product: String,
    /// Such as `gfx906:sramecc+:xnack-`.
    pub(super) target_id: String,
    pub(super) profile: u32,
    pub(super) max_workgroup: u32,
    pub(super) lds_bytes: usize,
    /// An APU may have no memory of its own.
    device_pool: Option<Handle>,
    /// Coherent host memory that may hold kernel arguments.
    host_pool: Handle,
}

/// Where a [`Block`] lies.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Device,
    Host,
}

impl Agent {
    /// Every GPU, in ROCr's order.
    pub(super) fn all(api: &'static Api) -> Result<Vec<Self>> {
        // SAFETY: `gather` supplies a visitor and its data.
        let agents = gather(|visit, data| unsafe { call!(api, hsa_iterate_agents(visit, data)) })?;
        let (mut host_pool, mut gpus) = (None, Vec::new());
        for agent in agents {
            // SAFETY: the attribute is a 32-bit enum.
            match unsafe { api.info(api.hsa_agent_get_info, agent, AGENT_DEVICE)? } {
                DEVICE_CPU => host_pool = host_pool.or(Pools::of(api, agent)?.with(FLAG_KERNARG)),
                DEVICE_GPU => gpus.push(agent),
                _ => {}
            }
        }
        let no_pool = || Error::new(ErrorKind::Driver, "ROCr has no pool for kernel arguments");
        gpus.iter().map(|&gpu| Self::query(api, gpu, host_pool.ok_or_else(no_pool)?)).collect()
    }

    fn query(api: &'static Api, handle: Handle, host_pool: Handle) -> Result<Self> {
        let pools = Pools::of(api, handle)?;
        let query = api.hsa_agent_get_info;
        // SAFETY: each type is the one that the header gives for the attribute.
        unsafe {
            let isa_name = isa_name(api, Handle(api.info(query, handle, AGENT_ISA)?))?;
            Ok(Self {
                api,
                handle,
                product: c_text(&api.info::<[u8; 64]>(query, handle, AGENT_PRODUCT_NAME)?),
                target_id: isa_name.split_once("--").map_or(&*isa_name, |(_, id)| id).to_owned(),
                profile: api.info(query, handle, AGENT_PROFILE)?,
                max_workgroup: api.info(query, handle, AGENT_WORKGROUP_MAX_SIZE)?,
                lds_bytes: pools.lds_bytes,
                device_pool: pools.with(FLAG_COARSE_GRAINED),
                host_pool,
            })
        }
    }

    /// Allocates memory that this GPU can reach. It starts on a page.
    pub(super) fn allocate(&self, size: usize, place: Place) -> Result<Block> {
        let api = self.api;
        let pool = match place {
            Place::Device => self.device_pool.unwrap_or(self.host_pool),
            Place::Host => self.host_pool,
        };
        let mut address = std::ptr::null_mut();
        // SAFETY: the pool is ROCr's, and `address` is writable.
        unsafe { call!(api, hsa_amd_memory_pool_allocate(pool, size, 0, &mut address))? };
        let start = NonNull::new(address).ok_or_else(|| Error::out_of_memory(size, "the GPU"))?;
        let block = Block { api, start };
        if pool == self.host_pool {
            let no_flags = std::ptr::null();
            // SAFETY: the list has one agent, and the address was just allocated.
            unsafe { call!(api, hsa_amd_agents_allow_access(1, &self.handle, no_flags, address))? };
        }
        Ok(block)
    }
}

/// An allocation from a pool, freed on drop.
pub(super) struct Block {
    api: &'static Api,
    start: NonNull<u8>,
}

// SAFETY: a block only names memory, which ROCr lets any thread use and free.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    pub(super) fn at(&self, offset: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(offset)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the address came from a pool, and is freed once.
        let _ = unsafe { (self.api.hsa_amd_memory_pool_free)(self.start.as_ptr()) };
    }
}

struct Pools {
    /// Those that can be allocated from, with their flags.
    global: Vec<(Handle, u32)>,
    lds_bytes: usize,
}

impl Pools {
    fn of(api: &Api, agent: Handle) -> Result<Self> {
        // SAFETY: the agent is ROCr's, and `gather` supplies a visitor and its data.
        let handles = gather(|visit, data| unsafe {
            call!(api, hsa_amd_agent_iterate_memory_pools(agent, visit, data))
        })?;
        let query = api.hsa_amd_memory_pool_get_info;
        let mut pools = Self { global: Vec::new(), lds_bytes: 0 };
        for pool in handles {
            // SAFETY: each type is the one that the header gives for the attribute.
            unsafe {
                match api.info(query, pool, POOL_SEGMENT)? {
                    SEGMENT_GROUP => pools.lds_bytes = api.info(query, pool, POOL_SIZE)?,
                    SEGMENT_GLOBAL if api.info::<u8>(query, pool, POOL_ALLOC_ALLOWED)? != 0 => {
                        pools.global.push((pool, api.info(query, pool, POOL_GLOBAL_FLAGS)?));
                    }
                    _ => {}
                }
            }
        }
        Ok(pools)
    }

    fn with(&self, flag: u32) -> Option<Handle> {
        self.global.iter().find(|(_, flags)| flags & flag != 0).map(|&(pool, _)| pool)
    }
}

/// Such as `amdgcn-amd-amdhsa--gfx900:xnack-`.
fn isa_name(api: &Api, isa: Handle) -> Result<String> {
    // SAFETY: the length has 32 bits, and the name is no longer than that.
    unsafe {
        let length: u32 = api.info(api.hsa_isa_get_info_alt, isa, ISA_NAME_LENGTH)?;
        let mut name = vec![0u8; length as usize + 1];
        call!(api, hsa_isa_get_info_alt(isa, ISA_NAME, name.as_mut_ptr().cast()))?;
        Ok(c_text(&name))
    }
}
