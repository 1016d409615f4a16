//! One limit for the script's heap and for all that the worker allocates on its behalf, on every system.

use std::alloc::System;

use cap::Cap;
use wasmtime::ResourceLimiter;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

pub struct Budget {
    total: usize,
    pub is_spent: bool,
}

impl Budget {
    pub fn new(bytes: u64) -> Self {
        let total = usize::try_from(bytes).unwrap_or(usize::MAX);
        Self { total, is_spent: ALLOCATOR.set_limit(total).is_err() }
    }
}

impl ResourceLimiter for Budget {
    /// It traps, since a script could catch a mere refusal and go on with half of its data.
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.is_spent |= self.total.checked_sub(desired).is_none_or(|rest| ALLOCATOR.set_limit(rest).is_err());
        if self.is_spent { Err(wasmtime::Error::msg("out of memory")) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}
