import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon, Spinner } from "../parts/Icon";
import type { Question } from "../protocol";
import { answer, stream } from "../store/conversations";
import type { Call } from "../store/transcript";
import { t } from "../words";
import type { Sentence } from "../words/activity";
import { revealed } from "../words/format";
import { ActionFacts, Excerpt, LiveOutput } from "./CallFacts";

export function Calls({ calls }: { calls: Call[] }): JSX.Element {
  const lines = calls.filter(({ question }) => question === null);
  const asking = calls.at(-1);
  return (
    <>
      {lines.length > 0 && (
        <div class="calls">
          {lines.map((call) => (
            <CallLine key={call.id} call={call} />
          ))}
        </div>
      )}
      {asking?.question && <QuestionCard key={asking.id} call={asking} question={asking.question} />}
    </>
  );
}

function CallLine({ call }: { call: Call }): JSX.Element {
  const { action, result } = call;
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="call">
      <button type="button" class="bare call-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Mark call={call} />
        <span>
          <SentenceText sentence={t.activity.line(action, result)} />
        </span>
        <Icon name={isOpen ? "down" : "right"} />
      </button>
      {isOpen && <ActionFacts action={action} />}
      {isOpen && result && (
        <Excerpt name={action.type === "run" ? t.activity.output : t.activity.result} text={result.text} />
      )}
      {!result && action.type === "run" && <RunningOutput call={call.id} />}
    </div>
  );
}

function RunningOutput({ call }: { call: string }): JSX.Element | null {
  const { state } = stream.value;
  return state?.type === "output" && state.call === call && state.text ? <LiveOutput text={state.text} /> : null;
}

function Mark({ call: { result } }: { call: Call }): JSX.Element {
  if (!result) return <Spinner />;
  if (result.outcome === "done" && !result.exit_code) return <Icon name="check" />;
  return <Icon name={["done", "failed", "timed_out"].includes(result.outcome) ? "warning" : "minus"} />;
}

function QuestionCard({ call, question }: { call: Call; question: Question }): JSX.Element {
  const { title, reason } = t.activity.question(question, call.action);
  return (
    <div class="card caution question" role="alert">
      <h2>
        <SentenceText sentence={title} />
      </h2>
      {reason && <p>{reason}</p>}
      <ActionFacts action={call.action} />
      <div class="buttons">
        <button type="button" class="primary" onClick={() => answer(call.id, true)}>
          {t.activity.allow}
        </button>
        <button type="button" onClick={() => answer(call.id, false)}>
          {t.activity.decline}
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
