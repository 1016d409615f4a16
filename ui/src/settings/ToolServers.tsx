import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Trouble } from "../parts/Trouble";
import type { AppState, ServerState, ToolServer } from "../protocol";
import { request } from "../shell";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { ToolServerForm } from "./ToolServerForm";

const words = t.tools;

export function ToolServers({ state }: { state: AppState }): JSX.Element {
  const [isAdding, setAdding] = useState(false);
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      <p class="hint">{words.about}</p>
      {state.tool_servers.length > 0 && (
        <div class="rows">
          {state.tool_servers.map(([server, state]) => (
            <Server key={server.name} server={server} state={state} />
          ))}
        </div>
      )}
      {isAdding ? (
        <ToolServerForm onClose={() => setAdding(false)} />
      ) : (
        <div class="buttons">
          <button type="button" onClick={() => setAdding(true)}>
            {words.add}
          </button>
        </div>
      )}
    </section>
  );
}

function Server({
  server: { name, place, tools, always },
  state,
}: {
  server: ToolServer;
  state: ServerState;
}): JSX.Element {
  const { failure, run } = useWork();
  const trouble = failure ?? (state.type === "failed" ? state.failure : null);
  return (
    <div class="stack">
      <div class="row">
        <div class="row-text">
          <strong>
            <bdi>{name}</bdi>
          </strong>
          <small class={state.type === "connected" ? "good" : ""}>
            {words.state[state.type]} · {place}
          </small>
        </div>
        <button type="button" onClick={() => run(request({ type: "check_tool_server", name }))}>
          {words.check}
        </button>
        <button type="button" onClick={() => run(request({ type: "remove_tool_server", name }))}>
          {words.remove}
        </button>
      </div>
      {trouble && <Trouble failure={trouble} />}
      {tools.length > 0 && (
        <details class="folded">
          <summary>{words.count(tools.length)}</summary>
          <fieldset class="choices" aria-label={words.always}>
            <small>{words.always}</small>
            {tools.map(({ name: tool, description }) => (
              <label key={tool}>
                <input
                  type="checkbox"
                  checked={always.includes(tool)}
                  onChange={(event) =>
                    run(request({ type: "set_tool_always", server: name, tool, always: event.currentTarget.checked }))
                  }
                />
                <span class="row-text">
                  <strong>{tool}</strong>
                  <small class="clipped" title={description}>
                    {description}
                  </small>
                </span>
              </label>
            ))}
          </fieldset>
        </details>
      )}
    </div>
  );
}
