import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Trouble } from "../parts/Trouble";
import type { Failure, LocalServer } from "../protocol";
import { request } from "../shell";
import { useLoaded } from "../store/loading";
import { t } from "../words";

function parsePorts(text: string): number[] | null {
  const ports = text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);
  return ports.every((port) => Number.isInteger(port) && port > 0 && port < 65536) ? ports : null;
}

export function LocalServers({ onConnected }: { onConnected?: () => void }): JSX.Element {
  const [search, setSearch] = useState<{ ports: number[] | null; round: number }>({ ports: null, round: 0 });
  const lookAgain = (ports: number[] | null): void => setSearch({ ports, round: search.round + 1 });
  return <Search key={search.round} ports={search.ports} lookAgain={lookAgain} onConnected={onConnected} />;
}

interface SearchProps {
  ports: number[] | null;
  lookAgain: (ports: number[] | null) => void;
  onConnected?: () => void;
}

function Search({ ports, lookAgain, onConnected }: SearchProps): JSX.Element {
  const loaded = useLoaded(() => request({ type: "find_local", ports }), []);
  const [typed, setTyped] = useState<string | null>(null);
  const [failure, setFailure] = useState<Failure | null>(null);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} text={t.connect.looking} />;
  const { servers } = loaded.value;
  const next = typed === null ? null : parsePorts(typed);
  const isWrong = typed !== null && next === null;
  const use = ({ server }: LocalServer): void => {
    request({ type: "connect", provider: "local", key: "", server, keep: "until_quit" }).then(onConnected, setFailure);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    lookAgain(next);
  };
  return (
    <form class="stack" onSubmit={submit}>
      {servers.length === 0 && <p class="card caution slim">{t.connect.noneFound}</p>}
      {servers.map((found) => (
        <div class="card row server" key={found.server}>
          <div class="row-text">
            <strong>{found.program ?? found.server}</strong>
            <small>{found.models.length > 0 ? t.connect.modelCount(found.models.length) : t.connect.noModels}</small>
          </div>
          <button type="button" class="primary" disabled={found.models.length === 0} onClick={() => use(found)}>
            {t.connect.use}
          </button>
        </div>
      ))}
      {failure && <Trouble failure={failure} />}
      <label>
        {t.connect.ports}
        <span class="row">
          <input
            name="ports"
            value={typed ?? loaded.value.ports.join(", ")}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" disabled={isWrong}>
            {t.connect.lookAgain}
          </button>
        </span>
      </label>
      {isWrong && <small role="alert">{t.connect.badPorts}</small>}
    </form>
  );
}
