//! What Ollama, LM Studio and llama.cpp say of their models beyond the common list.

use serde_json::{Value, json};

use crate::reply::{items, text};
use crate::{Client, Endpoint, ModelInfo};

enum Program {
    Ollama {
        loaded: Value,
        all: Value,
    },
    /// With all of its models.
    LmStudio(Value),
    /// With its settings.
    LlamaCpp(Value),
}

impl Client {
    pub async fn local_program_name(&self, endpoint: &Endpoint) -> Option<&'static str> {
        Some(match self.program(endpoint).await? {
            Program::Ollama { .. } => "Ollama",
            Program::LmStudio(_) => "LM Studio",
            Program::LlamaCpp(_) => "llama.cpp",
        })
    }

    /// A model's context is told only while it is loaded, and Ollama drops old messages silently beyond it.
    pub async fn load_local(&self, endpoint: &Endpoint, model: &str) {
        let route = match self.program(endpoint).await {
            Some(Program::Ollama { .. }) => "api/generate",
            Some(Program::LmStudio(_)) => "api/v1/models/load",
            Some(Program::LlamaCpp(_)) | None => return,
        };
        self.post(endpoint, endpoint.beside(route), json!({"model": model})).await.ok();
    }

    /// Sets the context that is really in use, which is often far below what the model could take.
    pub(crate) async fn read_local_facts(&self, endpoint: &Endpoint, models: &mut Vec<ModelInfo>) {
        let program = self.program(endpoint).await;
        let mut usable = Vec::new();
        for mut model in models.drain(..) {
            let entry = |list: &Value, field: &str| {
                items(&list["models"]).iter().find(|entry| entry[field] == *model.id).cloned()
            };
            let (context, has_tools, pictures) = match &program {
                Some(Program::Ollama { loaded, all }) => {
                    model.runs_elsewhere |= entry(all, "name").is_some_and(|tag| !text(&tag["remote_host"]).is_empty());
                    let shown = self.post(endpoint, endpoint.beside("api/show"), json!({"model": model.id})).await;
                    let shown = shown.unwrap_or_default();
                    let can = |what: &str| shown["capabilities"].as_array().map(|all| all.contains(&what.into()));
                    (entry(loaded, "name").unwrap_or_default()["context_length"].as_u64(), can("tools"), can("vision"))
                }
                Some(Program::LmStudio(all)) => {
                    let entry = entry(all, "key").unwrap_or_default();
                    let context = entry["loaded_instances"][0]["config"]["context_length"].as_u64();
                    (context, Some(entry["type"] != "embedding"), entry["capabilities"]["vision"].as_bool())
                }
                Some(Program::LlamaCpp(props)) => (
                    props["default_generation_settings"]["n_ctx"].as_u64(),
                    None,
                    props["modalities"]["vision"].as_bool(),
                ),
                None => (None, None, None),
            };
            model.context = context.filter(|size| *size > 0).or(model.context);
            (model.pictures, model.is_local) = (pictures.unwrap_or(model.pictures), !model.runs_elsewhere);
            usable.extend((has_tools != Some(false)).then_some(model));
        }
        // The first is the default, and who chose "On this computer" means it.
        usable.sort_by_key(|model| model.runs_elsewhere);
        *models = usable;
    }

    async fn program(&self, endpoint: &Endpoint) -> Option<Program> {
        // LM Studio answers any route with 200, so each is known by a field.
        let ask = async |route, field: &str| {
            self.get(endpoint, endpoint.beside(route)).await.ok().filter(|body| !body[field].is_null())
        };
        if let Some(props) = ask("props", "default_generation_settings").await {
            Some(Program::LlamaCpp(props))
        } else if let Some(loaded) = ask("api/ps", "models").await {
            Some(Program::Ollama { loaded, all: ask("api/tags", "models").await.unwrap_or_default() })
        } else {
            ask("api/v1/models", "models").await.map(Program::LmStudio)
        }
    }
}
