import type { JSX } from "preact";
import type { AllowedHost } from "../protocol";
import { send } from "../store/app";
import { t } from "../words";

const words = t.commands.host;

export function Hosts({ hosts }: { hosts: AllowedHost[] }): JSX.Element {
  return (
    <section class="stack hosts">
      <h3>{words.listTitle}</h3>
      {hosts.length === 0 ? (
        <p class="hint">{words.none}</p>
      ) : (
        <div class="rows">
          {hosts.map((allowed) => (
            <div class="row" key={`${allowed.host} ${allowed.folder}`}>
              <div class="row-text">
                <strong>{allowed.host}</strong>
                <small>{allowed.folder}</small>
              </div>
              <button type="button" onClick={() => send({ type: "revoke_host", allowed })}>
                {words.revoke}
              </button>
            </div>
          ))}
        </div>
      )}
    </section>
  );
}
