//! Runs a script in QuickJS, inside WebAssembly. A fault in the interpreter then reaches only its own memory.

mod imports;
mod machine;

use wasmtime::{Config, Engine, InstancePre, Module, Store, Trap};

use self::machine::{Handle, Machine};
use crate::host::Host;
use crate::memory::Budget;

/// QuickJS's own check must come first, and its frames are far larger on the real stack than on its own.
const SCRIPT_STACK: u32 = 512 << 10;
const MACHINE_STACK: usize = 24 << 20;
pub const THREAD_STACK: usize = 2 * MACHINE_STACK;
/// Lets global code use `await`, and makes its result a promise.
const WITH_AWAIT: u32 = 1 << 7;
const PROMISE_PENDING: u32 = 0;

const QUICKJS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/quickjs.cwasm"));
const LIBRARY: &str = include_str!(concat!(env!("OUT_DIR"), "/main.js"));

pub enum Failure {
    Threw(String),
    OutOfMemory,
}

struct State {
    host: Host,
    budget: Budget,
    /// Set once the instance is there.
    machine: Option<Machine>,
    /// The promises that were rejected and have no handler so far, each with its reason.
    rejections: Vec<(u32, Handle)>,
}

pub struct Interpreter(InstancePre<State>);

/// Runs one script. It shares nothing with any other.
pub struct Instance<'a> {
    interpreter: &'a Interpreter,
    store: Store<State>,
}

impl Interpreter {
    pub fn load() -> wasmtime::Result<Self> {
        let mut config = Config::new();
        // An image would need a file of its own.
        config.max_wasm_stack(MACHINE_STACK).async_stack_size(THREAD_STACK).memory_init_cow(false);
        let engine = Engine::new(&config)?;
        // SAFETY: these are the bytes that the build compiled with this same version of wasmtime.
        #[allow(unsafe_code)]
        let module = unsafe { Module::deserialize(&engine, QUICKJS) }?;
        imports::linker(&engine)?.instantiate_pre(&module).map(Self)
    }

    pub fn instance(&self, host: Host, budget: Budget) -> Instance<'_> {
        let state = State { host, budget, machine: None, rejections: Vec::new() };
        let mut store = Store::new(self.0.module().engine(), state);
        store.limiter(|state| &mut state.budget);
        Instance { interpreter: self, store }
    }
}

impl Instance<'_> {
    /// Gets ready, and then waits for the code.
    pub fn run(&mut self) -> Result<(), Failure> {
        match evaluate(self.interpreter, &mut self.store) {
            _ if self.store.data().budget.is_spent => Err(Failure::OutOfMemory),
            Ok(None) => Ok(()),
            Ok(Some(error)) if error.contains("out of memory") => Err(Failure::OutOfMemory),
            Ok(Some(error)) => Err(Failure::Threw(error)),
            Err(error) if error.downcast_ref() == Some(&Trap::StackOverflow) => {
                Err(Failure::Threw("RangeError: functions are nested too deeply. Use a loop.".into()))
            }
            Err(error) => Err(Failure::Threw(format!("the script's engine failed: {}", error.root_cause()))),
        }
    }
}

/// Gives the error that ended the script, if one did.
fn evaluate(interpreter: &Interpreter, store: &mut Store<State>) -> wasmtime::Result<Option<String>> {
    let instance = interpreter.0.instantiate(&mut *store)?;
    let machine = Machine::start(store, instance, SCRIPT_STACK)?;
    store.data_mut().machine = Some(machine.clone());

    let library = machine.evaluate(store, &format!("{LIBRARY};kalfa"), "kalfa", 0)?;
    let library = library.map_err(|_| wasmtime::Error::msg("its library did not load"))?;
    let describe = |store: &mut Store<State>, error| {
        let text = machine.call(store, library, "describe", error)?;
        machine.text(store, text).map(Some)
    };
    let code = store.data().host.link.wait_for_code().ok_or_else(|| wasmtime::Error::msg("no code came"))?;
    let code = machine.new_text(store, &code)?;
    let code = machine.call(store, library, "prepare", code)?;
    let code = machine.text(store, code)?;
    let result = match machine.evaluate(store, &code, "script", WITH_AWAIT)? {
        Ok(promise) => promise,
        Err(error) => return describe(store, error),
    };
    loop {
        machine.run_jobs(store)?;
        if let Some(&(_, reason)) = store.data().rejections.first() {
            return describe(store, reason);
        }
        let has_run = machine.call(store, library, "runNextTimer", result)?;
        if !machine.is_true(store, has_run)? {
            break;
        }
    }
    if machine.promise_state(store, result)? == PROMISE_PENDING {
        return Ok(Some("it awaits a promise that nothing will ever settle.".into()));
    }
    machine.call(store, library, "finish", result)?;
    machine.run_jobs(store).map(|()| None)
}
