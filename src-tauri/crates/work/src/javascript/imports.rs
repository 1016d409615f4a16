//! All that the interpreter can call. None of it opens a file or a socket.

use jiff::Timestamp;
use wasmtime::{Caller, Engine, Error, Linker, Result};

use super::State;
use super::machine::{Handle, Machine};
use crate::host::Answer;

const SYSTEM: &str = "wasi_snapshot_preview1";
const NO_SUCH_FILE: u32 = 8;

pub(super) fn linker(engine: &Engine) -> Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap("env", "host_call", host_call)?;
    linker.func_wrap("env", "host_promise_rejection", note_rejection)?;
    linker.func_wrap("env", "host_get_timezone_offset", |caller: Caller<'_, State>, high: i32, low: u32| {
        let moment = Timestamp::from_second(i64::from(high) << 32 | i64::from(low)).unwrap_or_default();
        caller.data().host.zone.to_offset(moment).seconds()
    })?;
    linker.func_wrap("env", "host_interrupt", || 0)?;
    linker.func_wrap("env", "host_module_normalize", |_: u32, _: u32| 0)?;
    linker.func_wrap("env", "host_module_load", |_: u32, _: u32| 0)?;

    linker.func_wrap(SYSTEM, "clock_time_get", |mut caller: Caller<'_, State>, _: u32, _: u64, address: u32| {
        store(&mut caller, address, &(Timestamp::now().as_nanosecond() as u64).to_le_bytes())
    })?;
    linker.func_wrap(SYSTEM, "random_get", |mut caller: Caller<'_, State>, address: u32, length: u32| {
        let mut bytes = vec![0; length as usize];
        getrandom::fill(&mut bytes).map_err(|error| Error::msg(error.to_string()))?;
        store(&mut caller, address, &bytes)
    })?;
    linker.func_wrap(SYSTEM, "fd_close", |_: u32| NO_SUCH_FILE)?;
    linker.func_wrap(SYSTEM, "fd_fdstat_get", |_: u32, _: u32| NO_SUCH_FILE)?;
    linker.func_wrap(SYSTEM, "fd_seek", |_: u32, _: u64, _: u32, _: u32| NO_SUCH_FILE)?;
    linker.func_wrap(SYSTEM, "fd_write", |_: u32, _: u32, _: u32, _: u32| NO_SUCH_FILE)?;
    Ok(linker)
}

/// It is called while the interpreter starts too, before there is a `Machine`.
fn store(caller: &mut Caller<'_, State>, address: u32, bytes: &[u8]) -> Result<u32> {
    let memory = caller.get_export("memory").and_then(wasmtime::Extern::into_memory);
    memory.ok_or_else(|| Error::msg("it has no memory"))?.write(caller, address as usize, bytes)?;
    Ok(0)
}

fn machine(caller: &Caller<'_, State>) -> Result<Machine> {
    caller.data().machine.clone().ok_or_else(|| Error::msg("it called out too early"))
}

/// Its arguments are a request as JSON, and perhaps a content. A fault is thrown as JSON.
fn host_call(mut caller: Caller<'_, State>, _: u32, _: u32, _: Handle, count: u32, arguments: u32) -> Result<Handle> {
    let (machine, store) = (machine(&caller)?, &mut caller);
    let mut argument = |number: u32| -> Result<Vec<u8>> {
        if number >= count {
            return Ok(Vec::new());
        }
        let value = machine.word(store, arguments + 4 * number)?;
        machine.bytes(store, value)
    };
    let (request, content) = (argument(0)?, argument(1)?);
    match store.data_mut().host.answer(&request, content) {
        Ok(Answer::Text(text)) => machine.new_text(store, &text),
        Ok(Answer::Bytes(bytes)) => machine.new_bytes(store, &bytes),
        Err(fault) => {
            let thrown = machine.new_text(store, &serde_json::to_string(&fault)?)?;
            let marker = machine.invoke(store, "qjs_throw", thrown)?;
            [thrown, marker].into_iter().try_for_each(|value| machine.free_value(store, value)).map(|()| 0)
        }
    }
}

fn note_rejection(mut caller: Caller<'_, State>, promise: Handle, reason: Handle, is_handled: u32) -> Result<()> {
    let machine = machine(&caller)?;
    let identity: u32 = machine.invoke(&mut caller, "qjs_get_value_ptr", promise)?;
    if is_handled == 0 {
        // Its handle is kept, so that no other promise gets its address.
        caller.data_mut().rejections.push((identity, reason));
        return Ok(());
    }
    caller.data_mut().rejections.retain(|(other, _)| *other != identity);
    [promise, reason].into_iter().try_for_each(|value| machine.free_value(&mut caller, value))
}
