import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Stepper } from "../parts/Stepper";
import type { SpendReport, Total } from "../protocol";
import { exportSpend, request } from "../shell";
import { attempt, month } from "../store/app";
import { current } from "../store/conversations";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { calendar, money } from "../words/format";

const words = t.spend.report;

export function SpendPanel(): JSX.Element {
  const [monthsAgo, setMonthsAgo] = useState(0);
  const [exported, setExported] = useState("");
  const inputs = [monthsAgo, month.value?.spent, current.value?.spend.tokens.output];
  const loaded = useLoaded(() => request({ type: "spend_report", months_ago: monthsAgo }), inputs);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const { report } = loaded.value;
  return (
    <div class="spend stack">
      <Stepper
        text={calendar(report.month)}
        back={{ name: words.earlier, act: () => setMonthsAgo(monthsAgo + 1) }}
        on={{ name: words.later, act: monthsAgo > 0 ? () => setMonthsAgo(monthsAgo - 1) : undefined }}
      />
      {report.days.length > 0 ? <Report report={report} /> : <p class="hint">{words.none}</p>}
      <div class="row">
        <button
          type="button"
          class="small"
          onClick={() =>
            attempt(
              exportSpend(words.exportTitle, report.month).then((isSaved) => setExported(isSaved ? report.month : "")),
            )
          }
        >
          {words.export}
        </button>
        <small role="status">{exported === report.month && words.exported}</small>
      </div>
    </div>
  );
}

function Report({ report }: { report: SpendReport }): JSX.Element {
  const sum = (field: "cost" | "unknown_tokens"): number => report.days.reduce((all, day) => all + day[field], 0);
  const unknown = sum("unknown_tokens");
  const folders = report.folders.map((total) => ({ ...total, short: total.name.split(/[\\/]/).at(-1) }));
  return (
    <>
      <div>
        <p class="spend-total">{sum("cost") > 0 || unknown === 0 ? money(sum("cost")) : t.spend.unknown}</p>
        {report.saved > 0 && <p class="hint">{words.saved(money(report.saved))}</p>}
        {report.estimated > 0 && <p class="hint">{words.estimated(money(report.estimated))}</p>}
        {unknown > 0 && <p class="hint">{words.unknown(t.spend.tokens(unknown))}</p>}
      </div>
      {sum("cost") > 0 && <Chart report={report} />}
      <Totals
        title={words.tasks}
        totals={report.tasks.map((total) => ({ ...total, short: total.name || words.deleted }))}
      />
      <Totals title={words.folders} totals={folders} />
      <Totals
        title={words.models}
        totals={report.models.map((total) => ({ ...total, short: total.name === "web_search" ? t.web.searches : "" }))}
      />
    </>
  );
}

function Chart({ report: { month, days } }: { report: SpendReport }): JSX.Element {
  const [year = 0, number = 1] = month.split("-").map(Number);
  const count = new Date(year, number, 0).getDate();
  const most = Math.max(...days.map(({ cost }) => cost));
  const describe = ({ name, cost }: Total): string => `${calendar(name)}: ${money(cost)}`;
  return (
    <figure class="chart">
      <small>{money(most)}</small>
      <svg
        viewBox={`0 0 ${count} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${words.byDay}. ${days.map(describe).join(", ")}`}
      >
        {days.map((day) => {
          const height = day.cost > 0 ? Math.max((100 * day.cost) / most, 1.5) : 0;
          return (
            <rect key={day.name} x={Number(day.name.slice(8)) - 0.85} y={100 - height} width={0.7} height={height}>
              <title>{describe(day)}</title>
            </rect>
          );
        })}
      </svg>
      <figcaption>
        <small>{calendar(`${month}-01`)}</small>
        <small>{calendar(`${month}-${count}`)}</small>
      </figcaption>
    </figure>
  );
}

function Totals({ title, totals }: { title: string; totals: (Total & { short?: string })[] }): JSX.Element {
  const [most, setMost] = useState(8);
  const amount = ({ cost, unknown_tokens: unknown }: Total): string => {
    if (unknown === 0) return money(cost);
    return cost > 0 ? `${money(cost)}+` : t.spend.unknown;
  };
  return (
    <section>
      <h3>{title}</h3>
      {totals.slice(0, most).map((total, index) => (
        <div class="total" key={index} title={total.name}>
          <bdi class="clipped">{total.short || total.name || words.carried}</bdi>
          <small>{t.spend.tokens(total.tokens)}</small>
          {amount(total)}
        </div>
      ))}
      {totals.length > most && (
        <button type="button" class="small" onClick={() => setMost(most * 10)}>
          {t.undo.showMore(totals.length - most)}
        </button>
      )}
    </section>
  );
}
