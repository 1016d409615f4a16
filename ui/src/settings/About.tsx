import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CopyButton } from "../parts/CopyButton";
import { Pending } from "../parts/Pending";
import { Trouble } from "../parts/Trouble";
import type { AppState, ShellFacts } from "../protocol";
import { exportText, request, shellFacts } from "../shell";
import { allowanceIn } from "../store/allowance";
import { trouble } from "../store/app";
import { transcript } from "../store/conversations";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { UpdateSettings } from "./UpdateSettings";

const words = t.about;

export function About({ state }: { state: AppState }): JSX.Element {
  const facts = useLoaded(shellFacts, []);
  const [isSaved, setSaved] = useState(false);
  const { isBusy, failure, run } = useWork();
  if (!facts || "failure" in facts) return <Pending loaded={facts} />;
  const text = diagnostics(facts.value, state);
  return (
    <section class="stack">
      <h3>Kalfa {facts.value.version}</h3>
      <p>{words.lead}</p>
      <UpdateSettings />
      <h3>{words.diagnostics}</h3>
      <p class="hint">{words.note}</p>
      <div class="buttons">
        <CopyButton text={text} label={words.copy} />
        <button type="button" disabled={isBusy} onClick={() => run(saveReport(text).then(setSaved))}>
          {words.save}
        </button>
        <small role="status">{isSaved && words.saved}</small>
      </div>
      {failure && <Trouble failure={failure} />}
      <pre class="code wrapped" tabIndex={0}>
        {text}
      </pre>
    </section>
  );
}

/** Resolves to whether a file was written. */
async function saveReport(facts: string): Promise<boolean> {
  const { text } = await request({ type: "read_diagnostics" });
  return exportText(words.saveTitle, "kalfa-report.txt", `${facts}\n\n${text}`);
}

/** Failures go by their type alone, as their details can quote anything. A local model's id can be a path. */
function diagnostics(shell: ShellFacts, state: AppState): string {
  const { sandbox, model } = state;
  const failures = transcript.value.items.map((item) => (item.type === "end" ? item.failure : null));
  const lines = {
    version: shell.version,
    system: shell.system,
    locale: shell.locale,
    "safe graphics": shell.safe_graphics,
    sandbox:
      sandbox.type === "unavailable"
        ? `none (${sandbox.cause})`
        : sandbox.type === "working"
          ? sandbox.kind
          : sandbox.type,
    keyring: state.keyring,
    keys: state.connections.map(({ provider, key }) => `${provider} ${key}`),
    model: model && `${model.model.provider} ${model.model.id.split(/[/\\]/).at(-1)}`,
    mode: allowanceIn(state).mode,
    undo: state.readiness.type,
    "tool servers": state.tool_servers.map(([, { type }]) => type),
    failures: [...failures, state.folder_failure, trouble.value].flatMap((failure) => failure?.problem.type ?? []),
  };
  return Object.entries(lines)
    .map(([name, value]) => `${name}: ${[value].flat().join(", ") || "none"}`)
    .join("\n");
}
