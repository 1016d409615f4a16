import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Segments } from "../parts/Segments";
import { Trouble } from "../parts/Trouble";
import { request } from "../shell";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.tools;
const WAYS = {
  program: { target: "command", secrets: "env", sign: "=", examples: ["npx -y some-server", "API_KEY=…"] },
  address: {
    target: "url",
    secrets: "headers",
    sign: ":",
    examples: ["https://example.com/mcp", "Authorization: Bearer …"],
  },
} as const;

/** `null` if a line lacks its name or its sign. */
function pairs(text: string, sign: string): Record<string, string> | null {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.some((line) => line.trim().indexOf(sign) < 1)) return null;
  const split = (line: string, at = line.indexOf(sign)): string[] => [
    line.slice(0, at).trim(),
    line.slice(at + 1).trim(),
  ];
  return Object.fromEntries(lines.map((line) => split(line)));
}

export function ToolServerForm({ onClose }: { onClose: () => void }): JSX.Element {
  const [way, setWay] = useState<keyof typeof words.way>("program");
  const [hasBadLine, setBadLine] = useState(false);
  const { isBusy, failure, run } = useWork();
  const lacksKeyring = failure?.problem.type === "keyring_unavailable";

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
    if (await run(request({ type: "add_tool_servers", definition, without_keyring: lacksKeyring }))) onClose();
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
      <div class="buttons">
        <button type="submit" class="primary" disabled={isBusy}>
          {lacksKeyring ? words.withoutKeyring : words.submit}
        </button>
        <button type="button" onClick={onClose}>
          {t.cancel}
        </button>
      </div>
    </form>
  );
}
