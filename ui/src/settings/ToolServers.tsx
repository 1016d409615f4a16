import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Trouble } from "../parts/Trouble";
import type { AppState, ServerState, ToolServer } from "../protocol";
import { request } from "../shell";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { ToolServerEdit, ToolServerForm } from "./ToolServerForm";
import { ToolSignIn } from "./ToolSignIn";

const words = t.tools;

export function ToolServers({ state }: { state: AppState }): JSX.Element {
  const [isAdding, setAdding] = useState(false);
  // A removed server keeps its row, so that nothing moves under the pointer.
  const names = useRef(new Set<string>()).current;
  for (const [{ name }] of state.tool_servers) names.add(name);
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      <p class="hint">{words.about}</p>
      {names.size > 0 && (
        <div class="rows">
          {[...names].map((name) => {
            const found = state.tool_servers.find(([server]) => server.name === name);
            return found ? (
              <Server key={name} server={found[0]} state={found[1]} isSignedIn={state.signed_in.includes(name)} />
            ) : (
              <Removed key={name} name={name} />
            );
          })}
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

function Removed({ name }: { name: string }): JSX.Element {
  const { failure, run } = useWork();
  return (
    <div class="stack">
      <div class="row-text" role="status">
        <strong>
          <bdi>{words.removed(name)}</bdi>
        </strong>
        <button type="button" class="link" onClick={() => run(request({ type: "restore_tool_server", name }))}>
          {t.undo.action.undo}
        </button>
      </div>
      {failure && <Trouble failure={failure} />}
    </div>
  );
}

function Server({
  server: { name, place, tools, always },
  state,
  isSignedIn,
}: {
  server: ToolServer;
  state: ServerState;
  isSignedIn: boolean;
}): JSX.Element {
  const { failure, run } = useWork();
  const [isEditing, setEditing] = useState(false);
  const wantsSignIn = state.type === "failed" && state.failure.problem.type === "tool_sign_in";
  const trouble = failure ?? (state.type === "failed" && !wantsSignIn ? state.failure : null);
  return (
    <div class="stack">
      <div class="row">
        <div class="row-text">
          <strong>
            <bdi>{name}</bdi>
          </strong>
          <small class={state.type === "connected" ? "good" : ""}>
            {wantsSignIn ? words.signedOut : words.state[state.type]} · {place}
          </small>
        </div>
        <button type="button" onClick={() => run(request({ type: "check_tool_server", name }))}>
          {words.check}
        </button>
        <button type="button" aria-expanded={isEditing} onClick={() => setEditing(!isEditing)}>
          {words.edit}
        </button>
        <button type="button" onClick={() => run(request({ type: "remove_tool_server", name }))}>
          {words.remove}
        </button>
      </div>
      {wantsSignIn && <ToolSignIn name={name} />}
      {isSignedIn && !wantsSignIn && (
        <p class="hint">
          {words.signedIn} ·{" "}
          <button type="button" class="link" onClick={() => run(request({ type: "sign_out_of_tool", name }))}>
            {words.signOut}
          </button>
        </p>
      )}
      {trouble && <Trouble failure={trouble} />}
      {isEditing && <ToolServerEdit name={name} place={place} onClose={() => setEditing(false)} />}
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
