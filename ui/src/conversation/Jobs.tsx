// What a conversation's commands are doing outside the transcript: running on, and waiting to connect.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon, Spinner } from "../parts/Icon";
import type { HostAnswer, HostQuestion, JobView } from "../protocol";
import { send } from "../store/app";
import { commands, endedJobs } from "../store/commands";
import { answerHost, currentId } from "../store/conversations";
import { t } from "../words";
import { revealed } from "../words/format";
import { LiveOutput } from "./CallFacts";

export function Jobs(): JSX.Element | null {
  const conversation = currentId.value;
  const { jobs, questions } = commands.value;
  if (conversation === null) return null;
  const [question] = questions;
  return (
    <>
      {question && <HostCard key={question.host} question={question} />}
      {jobs.length > 0 && (
        <div class="card slim jobs">
          {jobs.map((job) => (
            <JobRow key={job.id} conversation={conversation} job={job} />
          ))}
          <small>{t.commands.jobs.note}</small>
        </div>
      )}
    </>
  );
}

export function hasJobFailed(call: string): boolean {
  const [, ending] = endedJobs.value[`${currentId.value} ${call}`] ?? [];
  return ending?.type === "failed" || ending?.type === "exceeded";
}

/** What has become of the command that a call left running. */
export function JobFate({ call }: { call: string }): JSX.Element {
  const words = t.commands.jobs;
  if (commands.value.jobs.some((job) => job.call === call)) return <p class="hint">{words.goesOn}</p>;
  const [job, ending] = endedJobs.value[`${currentId.value} ${call}`] ?? [];
  if (!job || !ending) return <p class="hint">{words.over}</p>;
  if (ending.type === "finished" || ending.type === "stopped") return <p class="hint">{words.ended[ending.type]}</p>;
  return (
    <div class="card danger slim job-fate" role="status">
      {ending.type === "exceeded" ? t.commands.remark(ending) : words.ended.failed}
      {job.output && <LiveOutput text={job.output} />}
    </div>
  );
}

function JobRow({ conversation, job }: { conversation: string; job: JobView }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <div>
      <div class="row">
        <button type="button" class="bare job-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Spinner />
          {t.commands.jobs.running}
          <code class="clipped">{revealed(job.command)}</code>
          <Icon name={isOpen ? "down" : "right"} />
        </button>
        <button
          type="button"
          class="small"
          aria-label={t.commands.jobs.stop}
          onClick={() => send({ type: "stop_job", conversation, job: job.id })}
        >
          <Icon name="stop" />
          {t.task.stop}
        </button>
      </div>
      {isOpen && <LiveOutput text={job.output || t.activity.noOutputYet} />}
    </div>
  );
}

function HostCard({ question }: { question: HostQuestion }): JSX.Element {
  const words = t.commands.host;
  const { host } = question;
  const button = (answer: HostAnswer, look = "", title?: string): JSX.Element => (
    <button type="button" class={look} title={title} onClick={() => answerHost(host, answer)}>
      {words[answer]}
    </button>
  );
  return (
    <div class="card caution question" role="alert">
      <h2>{words.title(host)}</h2>
      <p>{question.is_private ? words.leadPrivate : words.lead}</p>
      <details class="folded">
        <summary>{words.show}</summary>
        <pre class="code wrapped" tabIndex={0}>
          {revealed(question.commands.join("\n\n"))}
        </pre>
      </details>
      <div class="buttons">
        {button("once", "primary", words.onceAbout)}
        {button("always")}
        {button("no")}
      </div>
    </div>
  );
}
