//! Schemas in the plain form that every provider takes.

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

/// Keeps only standard keywords, since some models reject others, and says "optional" only through `required`.
pub(super) fn strict<A: JsonSchema>() -> Value {
    let derived = schemars::schema_for!(A).to_value();
    let properties = derived["properties"].as_object().into_iter().flatten().map(|(name, property)| {
        let kind = property["type"].get(0).unwrap_or(&property["type"]);
        let mut plain = json!({"type": kind, "description": property["description"]});
        if let Some(choices) = property.get("enum") {
            plain["enum"] = choices.clone();
        }
        (name.clone(), plain)
    });
    json!({
        "type": "object",
        "properties": properties.collect::<Map<_, _>>(),
        "required": derived.get("required").unwrap_or(&json!([])),
        "additionalProperties": false,
    })
}

pub(super) fn argument_names(schema: &Value) -> String {
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    names
        .map(|name| if is_required(name) { name.clone() } else { format!("{name} (optional)") })
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use crate::tools::specs;
    use crate::{Equipment, Web};

    #[test]
    fn every_argument_has_a_simple_type_and_a_description() {
        for spec in specs(Equipment { web: Web::On, may_propose: true, dialect: None }) {
            for (name, property) in spec.schema["properties"].as_object().unwrap() {
                assert!(["string", "integer", "boolean"].contains(&property["type"].as_str().unwrap()), "{name}");
                assert!(property["description"].is_string(), "{name}");
            }
        }
    }
}
