import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon, Spinner } from "../parts/Icon";
import type { Question } from "../protocol";
import { app, send, show } from "../store/app";
import { answer, stream } from "../store/conversations";
import type { Call } from "../store/transcript";
import { savingText, UncoveredFiles } from "../undo/Coverage";
import { t } from "../words";
import { revealed, type Sentence } from "../words/format";
import { ActionFacts, Excerpt, LiveOutput } from "./CallFacts";
import { hasJobFailed, JobFate } from "./Jobs";
import { OfferCard } from "./Offers";
import { ProposedCards, ProposedChanges, writtenDocuments } from "./ProposedChanges";

export function Calls({ calls }: { calls: Call[] }): JSX.Element {
  const lines = calls.filter(({ question }) => question === null);
  const asking = calls.at(-1);
  const Asking = asking?.question?.type === "file_open" ? OpenFileCard : QuestionCard;
  return (
    <>
      {lines.length > 0 && (
        <div class="calls">
          {lines.map((call) => (
            <CallLine key={call.id} call={call} />
          ))}
        </div>
      )}
      {calls.map((call) => (
        <OfferCard key={call.id} call={call} />
      ))}
      {asking?.question && <Asking key={asking.id + asking.question.type} call={asking} question={asking.question} />}
    </>
  );
}

function CallLine({ call }: { call: Call }): JSX.Element {
  const { action, result, proposal } = call;
  const remark = result?.remark && t.commands.remark(result.remark);
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="call">
      <button type="button" class="bare call-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Mark call={call} />
        <span>
          <SentenceText sentence={t.activity.line(action, result, proposal)} />
        </span>
        <Icon name={isOpen ? "down" : "right"} />
      </button>
      {isOpen && proposal && <ProposedChanges proposal={proposal} />}
      {isOpen && <ActionFacts action={action} />}
      {isOpen && result && (
        <Excerpt
          name={["run", "script"].includes(action.type) ? t.activity.output : t.activity.result}
          text={result.text}
        />
      )}
      {remark && (
        <p class="hint">
          {remark}{" "}
          {result?.remark?.type === "sign_in" && (
            <button type="button" class="link" onClick={() => show({ type: "settings", part: "tools" })}>
              {t.remedy.settings}
            </button>
          )}
        </p>
      )}
      {action.type === "run" && result?.remark?.type === "running" && <JobFate call={call.id} />}
      {!result && <Progress call={call.id} />}
    </div>
  );
}

function Progress({ call }: { call: string }): JSX.Element | null {
  const { state } = stream.value;
  const readiness = app.value?.readiness;
  switch (state?.type) {
    case "output":
      return state.call === call && state.text ? <LiveOutput text={state.text} /> : null;
    case "saving":
      return <p class="hint">{savingText(state)}</p>;
    case "waiting_for_folder": {
      const isOwnSnapshot = readiness?.type === "preparing" && readiness.total > 0;
      return <p class="hint">{isOwnSnapshot ? savingText(readiness) : t.undo.coverage.waiting}</p>;
    }
    default:
      return null;
  }
}

function Mark({ call: { id, result } }: { call: Call }): JSX.Element {
  if (!result) return <Spinner />;
  if (hasJobFailed(id)) return <Icon name="warning" />;
  if (result.outcome === "done" && !result.exit_code) return <Icon name="check" />;
  return <Icon name={["done", "failed"].includes(result.outcome) ? "warning" : "minus"} />;
}

function QuestionCard({ call, question }: { call: Call; question: Question }): JSX.Element {
  const { title, reason } = t.activity.question(question, call.action, call.proposal);
  const allow = (): void => answer(call.id, true);
  const allowAlways = async (): Promise<void> => {
    const { action } = call;
    if (action.type !== "use") return;
    if (await send({ type: "set_tool_always", server: action.server, tool: action.tool, always: true })) allow();
  };
  const written = writtenDocuments(call);
  return (
    <div class="card caution question" role="alert">
      <h2>
        <SentenceText sentence={title} />
      </h2>
      {reason && <p>{reason}</p>}
      {question.type === "irreversible" && <UncoveredFiles files={question.files} />}
      <ProposedCards call={call.id} files={written} />
      {call.proposal || written.length > 0 ? (
        <>
          {call.proposal && <ProposedChanges proposal={call.proposal} asking={call.id} />}
          <details class="folded">
            <summary>{t.details}</summary>
            <ActionFacts action={call.action} />
          </details>
        </>
      ) : (
        <ActionFacts action={call.action} />
      )}
      <div class="buttons">
        <button type="button" class="primary" onClick={allow}>
          {question.type === "web" ? t.web.allow : t.activity.allow}
        </button>
        {question.type === "own_tool" && (
          <button type="button" onClick={allowAlways}>
            {t.activity.always}
          </button>
        )}
        <button type="button" onClick={() => answer(call.id, false)}>
          {t.activity.decline}
        </button>
      </div>
    </div>
  );
}

function OpenFileCard({ call, question }: { call: Call; question: Question }): JSX.Element {
  const { title, reason } = t.activity.question(question, call.action, call.proposal);
  return (
    <div class="card caution question" role="alert">
      <h2>
        <SentenceText sentence={title} />
      </h2>
      <p>{reason}</p>
      <div class="buttons">
        <button type="button" class="primary" onClick={() => answer(call.id, true)}>
          {t.activity.closed}
        </button>
        <button type="button" onClick={() => answer(call.id, false)}>
          {t.activity.leaveOpen}
        </button>
      </div>
    </div>
  );
}

function SentenceText({ sentence }: { sentence: Sentence }): JSX.Element {
  return (
    <>
      {sentence.map((part, index) => (typeof part === "string" ? part : <bdi key={index}>{revealed(part.name)}</bdi>))}
    </>
  );
}
