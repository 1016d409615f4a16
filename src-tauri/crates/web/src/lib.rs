//! Fetches an address for a task. This crate knows nothing of folders, models or approvals.

mod address;
mod body;
mod fetch;

pub use address::{Address, addresses_in, addresses_typed_in};
pub use body::Body;
pub use fetch::{FetchError, Limits, fetch};
