//! The functions that QuickJS's module exports, as far as they are needed.

use wasmtime::{AsContextMut, Error, Instance, Memory, Result, WasmParams, WasmResults};

/// A value in the interpreter. The few that belong to the whole run are never freed.
pub type Handle = u32;

/// The library's one way out, by its global name.
const HOST: &str = "kalfaHost";

#[derive(Clone)]
pub struct Machine {
    instance: Instance,
    pub memory: Memory,
}

impl Machine {
    pub fn start(store: &mut impl AsContextMut, instance: Instance, stack: u32) -> Result<Self> {
        let memory = instance.get_memory(&mut *store, "memory").ok_or_else(|| Error::msg("it has no memory"))?;
        let machine = Self { instance, memory };
        machine.invoke::<(), ()>(store, "_initialize", ())?;
        machine.invoke::<(), i32>(store, "qjs_init", ())?;
        machine.invoke::<u32, ()>(store, "qjs_set_max_stack_size", stack)?;
        machine.invoke::<u32, ()>(store, "qjs_set_promise_rejection_handler", 1)?;
        let (name, length) = machine.put(store, HOST.as_bytes())?;
        let host: Handle = machine.invoke(store, "qjs_new_host_function", (name, length, 2))?;
        let global: Handle = machine.invoke(store, "qjs_get_global", ())?;
        machine.invoke::<_, i32>(store, "qjs_set_prop_string", (global, name, host))?;
        Ok(machine)
    }

    pub fn invoke<P: WasmParams, R: WasmResults>(
        &self,
        store: &mut impl AsContextMut,
        name: &str,
        values: P,
    ) -> Result<R> {
        self.instance.get_typed_func(&mut *store, name)?.call(store, values)
    }

    /// The inner error is what the code threw.
    pub fn evaluate(
        &self,
        store: &mut impl AsContextMut,
        code: &str,
        file: &str,
        flags: u32,
    ) -> Result<std::result::Result<Handle, Handle>> {
        let ((code, length), (file, _)) = (self.put(store, code.as_bytes())?, self.put(store, file.as_bytes())?);
        let value = self.invoke(store, "qjs_eval", (code, length, file, flags))?;
        Ok(match self.invoke::<Handle, u32>(store, "qjs_is_exception", value)? {
            0 => Ok(value),
            _ => Err(self.invoke(store, "qjs_get_exception", ())?),
        })
    }

    /// For a function of the library, none of which throws.
    pub fn call(&self, store: &mut impl AsContextMut, object: Handle, name: &str, argument: Handle) -> Result<Handle> {
        let (key, _) = self.put(store, name.as_bytes())?;
        let function: Handle = self.invoke(store, "qjs_get_prop_string", (object, key))?;
        let (arguments, _) = self.put(store, &argument.to_le_bytes())?;
        let value = self.invoke(store, "qjs_call", (function, object, 1, arguments))?;
        self.free_value(store, function)?;
        [key, arguments].into_iter().try_for_each(|address| self.free(store, address))?;
        match self.invoke::<Handle, u32>(store, "qjs_is_exception", value)? {
            0 => Ok(value),
            _ => Err(Error::msg(format!("its library threw in {name}"))),
        }
    }

    pub fn run_jobs(&self, store: &mut impl AsContextMut) -> Result<()> {
        while self.invoke::<(), i32>(store, "qjs_execute_pending_job", ())? != 0 {}
        Ok(())
    }

    pub fn promise_state(&self, store: &mut impl AsContextMut, promise: Handle) -> Result<u32> {
        self.invoke(store, "qjs_promise_state", promise)
    }

    /// It frees the value.
    pub fn is_true(&self, store: &mut impl AsContextMut, value: Handle) -> Result<bool> {
        let is_true = self.invoke::<Handle, u32>(store, "qjs_get_bool", value)? != 0;
        self.free_value(store, value).map(|()| is_true)
    }

    pub fn new_text(&self, store: &mut impl AsContextMut, text: &str) -> Result<Handle> {
        self.new_value(store, "qjs_new_string", text.as_bytes())
    }

    pub fn new_bytes(&self, store: &mut impl AsContextMut, bytes: &[u8]) -> Result<Handle> {
        self.new_value(store, "qjs_new_array_buffer", bytes)
    }

    pub fn text(&self, store: &mut impl AsContextMut, value: Handle) -> Result<String> {
        let (address, bytes) = self.contents(store, "qjs_get_string_len", value)?;
        self.invoke::<u32, ()>(store, "qjs_free_cstring", address)?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// Of an `ArrayBuffer`, or of a string as UTF-8.
    pub fn bytes(&self, store: &mut impl AsContextMut, value: Handle) -> Result<Vec<u8>> {
        match self.invoke::<Handle, u32>(store, "qjs_is_array_buffer", value)? {
            0 => self.text(store, value).map(String::into_bytes),
            _ => Ok(self.contents(store, "qjs_get_array_buffer", value)?.1),
        }
    }

    pub fn word(&self, store: &mut impl AsContextMut, address: u32) -> Result<u32> {
        let mut word = [0; 4];
        self.memory.read(store, address as usize, &mut word)?;
        Ok(u32::from_le_bytes(word))
    }

    pub fn free_value(&self, store: &mut impl AsContextMut, value: Handle) -> Result<()> {
        self.invoke(store, "qjs_free_value", value)
    }

    fn new_value(&self, store: &mut impl AsContextMut, maker: &str, bytes: &[u8]) -> Result<Handle> {
        let (address, length) = self.put(store, bytes)?;
        let value = self.invoke(store, maker, (address, length))?;
        self.free(store, address).map(|()| value)
    }

    /// For a function that gives an address, and stores a length.
    fn contents(&self, store: &mut impl AsContextMut, getter: &str, value: Handle) -> Result<(u32, Vec<u8>)> {
        let (slot, _) = self.put(store, &[0; 4])?;
        let address: u32 = self.invoke(store, getter, (value, slot))?;
        let range = address as usize..address as usize + self.word(store, slot)? as usize;
        let bytes = self.memory.data(&*store).get(range).ok_or_else(|| Error::msg("it gave a wrong address"))?.to_vec();
        self.free(store, slot).map(|()| (address, bytes))
    }

    /// Copies the bytes in, with a zero after them. Gives their address and length.
    fn put(&self, store: &mut impl AsContextMut, bytes: &[u8]) -> Result<(u32, u32)> {
        let length = u32::try_from(bytes.len())?;
        let address: u32 = self.invoke(store, "wasm_malloc", length.saturating_add(1))?;
        if address == 0 {
            return Err(Error::msg("out of memory"));
        }
        self.memory.write(&mut *store, address as usize, bytes)?;
        self.memory.write(store, address as usize + bytes.len(), &[0])?;
        Ok((address, length))
    }

    fn free(&self, store: &mut impl AsContextMut, address: u32) -> Result<()> {
        self.invoke(store, "wasm_free", address)
    }
}
