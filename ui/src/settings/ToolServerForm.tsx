import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Segments } from "../parts/Segments";
import { Trouble } from "../parts/Trouble";
import { request } from "../shell";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.tools;
const WAYS = {
  program: { target: "command", secrets: "env", sign: /=/, examples: ["npx -y some-server", "API_KEY=…"] },
  address: {
    target: "url",
    secrets: "headers",
    sign: /:/,
    examples: ["https://example.com/mcp", "Authorization: Bearer …"],
  },
} as const;

/** `null` if a line lacks its name or its sign. */
function pairs(text: string, sign: RegExp): Record<string, string> | null {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.some((line) => line.trim().search(sign) < 1)) return null;
  const split = (line: string, at = line.search(sign)): string[] => [
    line.slice(0, at).trim(),
    line.slice(at + 1).trim(),
  ];
  return Object.fromEntries(lines.map((line) => split(line)));
}

/** The commands and addresses that were typed since the page was loaded. Stored ones never come back to it. */
const typedTargets = new Map<string, string>();

export function ToolServerEdit({
  name,
  place,
  onClose,
}: {
  name: string;
  place: string;
  onClose: () => void;
}): JSX.Element {
  const [hasBadLine, setBadLine] = useState(false);
  const { isBusy, failure, run } = useWork();
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const [target, secrets] = [String(form.get("target")).trim(), pairs(String(form.get("secrets")), /[=:]/)];
    setBadLine(secrets === null);
    if (
      !secrets ||
      !(await run(
        request({ type: "change_tool_server", name, target: target || null, secrets: Object.entries(secrets) }),
      ))
    )
      return;
    if (target) typedTargets.set(name, target);
    onClose();
  };
  return (
    <form class="card stack" onSubmit={submit}>
      <label>
        {words.newTarget}
        <input
          name="target"
          spellcheck={false}
          defaultValue={typedTargets.get(name)}
          placeholder={words.unchanged(place)}
        />
      </label>
      <label>
        {words.newSecrets}
        <textarea name="secrets" class="field" rows={2} spellcheck={false} placeholder={WAYS.program.examples[1]} />
      </label>
      {hasBadLine && <p role="alert">{words.badLine(WAYS.program.examples[1])}</p>}
      {failure && <Trouble failure={failure} />}
      <p class="hint">{words.editNote}</p>
      <div class="buttons">
        <button type="submit" class="primary" disabled={isBusy}>
          {t.manage.save}
        </button>
        <button type="button" onClick={onClose}>
          {t.cancel}
        </button>
      </div>
    </form>
  );
}

export function ToolServerForm({ onClose }: { onClose: () => void }): JSX.Element {
  const [way, setWay] = useState<keyof typeof words.way>("program");
  const [hasBadLine, setBadLine] = useState(false);
  const { isBusy, failure, run } = useWork();
  const [lacksKeyring, setLacksKeyring] = useState(false);
  if (failure?.problem.type === "keyring_unavailable" && !lacksKeyring) setLacksKeyring(true);
  const isNameUsed = failure?.problem.type === "tool_server_exists";

  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const field = (name: string): string => String(form.get(name));
    let definition = field("definition");
    if (way !== "json") {
      const { target, secrets, sign } = WAYS[way];
      const values = pairs(field("secrets"), sign);
      setBadLine(values === null);
      if (values === null) return;
      definition = JSON.stringify({
        mcpServers: { [field("name")]: { [target]: field("target"), [secrets]: values } },
      });
    }
    const only_new = (event.submitter as HTMLButtonElement | null)?.value !== "replace";
    if (!(await run(request({ type: "add_tool_servers", definition, without_keyring: lacksKeyring, only_new }))))
      return;
    if (way !== "json") typedTargets.set(field("name").trim(), field("target"));
    onClose();
  };
  return (
    <form class="card stack" onSubmit={submit}>
      <Segments name={words.how} labels={words.way} chosen={way} onChoose={setWay} />
      {way === "json" ? (
        <label>
          {words.definition}
          <textarea
            name="definition"
            class="field"
            rows={7}
            required
            spellcheck={false}
            placeholder={'{"mcpServers": {…}}'}
          />
        </label>
      ) : (
        <>
          <label>
            {words.name}
            <input name="name" required />
          </label>
          <label>
            {words.target[way]}
            <input name="target" required spellcheck={false} placeholder={WAYS[way].examples[0]} />
          </label>
          <label>
            {words.secrets[way]}
            <textarea name="secrets" class="field" rows={2} spellcheck={false} placeholder={WAYS[way].examples[1]} />
          </label>
          {hasBadLine && <p role="alert">{words.badLine(WAYS[way].examples[1])}</p>}
        </>
      )}
      {failure && (
        <div class="card danger slim">
          <Trouble failure={failure} />
        </div>
      )}
      <p class="hint">{lacksKeyring ? words.plain : words.trust}</p>
      <div class="buttons" ref={(buttons) => void (failure && buttons?.scrollIntoView({ block: "nearest" }))}>
        <button type="submit" class="primary" disabled={isBusy}>
          {lacksKeyring ? words.withoutKeyring : words.submit}
        </button>
        <button type="button" onClick={onClose}>
          {t.cancel}
        </button>
        {isNameUsed && (
          <button type="submit" value="replace">
            {words.replace}
          </button>
        )}
      </div>
    </form>
  );
}
