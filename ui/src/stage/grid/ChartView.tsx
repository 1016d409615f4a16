import { Chart, type ChartConfiguration, type ChartType, registerables } from "chart.js";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ChartSeries, ChartShape, GridChart } from "../../protocol";
import { t } from "../../words";
import { LOCALE } from "../../words/format";

Chart.register(...registerables);
Chart.defaults.font.family = "Inter, system-ui, sans-serif";
Chart.defaults.color = "#444";

const COLOURS = ["#2f5d8a", "#e08e3c", "#5b9f6b", "#b5484d", "#7d6baf", "#4aa3b5", "#c9a227", "#7f7f7f"];
const TYPES: Record<ChartShape, ChartType> = {
  column: "bar",
  bar: "bar",
  line: "line",
  area: "line",
  pie: "pie",
  doughnut: "doughnut",
  scatter: "scatter",
};

export function ChartView({ chart }: { chart: GridChart }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shape = chart.series.every(({ shape }) => shape) ? chart.series[0]?.shape : null;
  useEffect(() => {
    const drawn = canvas.current && shape && new Chart(canvas.current, settings(chart, shape));
    return () => drawn?.destroy();
  }, [chart]);
  const name = t.stage.chart(chart.title || chart.series.map(({ name }) => name).join(", "));
  return shape ? <canvas ref={canvas} role="img" aria-label={name} /> : <p>{`${name}. ${t.stage.chartNotDrawn}`}</p>;
}

function settings(
  { title, categories, series, is_stacked: stacked }: GridChart,
  first: ChartShape,
): ChartConfiguration {
  const isRound = first === "pie" || first === "doughnut";
  const dataset = ({ name, shape, colour, values }: ChartSeries, index: number): object => {
    const own = colour ?? COLOURS[index % COLOURS.length];
    return {
      type: TYPES[shape ?? first],
      label: name,
      data:
        first === "scatter"
          ? values.map((y, at) => ({
              x: Number(categories[at] ?? Number.NaN) || (categories[at] === "0" ? 0 : at + 1),
              y,
            }))
          : values,
      backgroundColor: isRound ? COLOURS : own,
      borderColor: isRound ? "#fff" : own,
      fill: shape === "area",
    };
  };
  const count = Math.max(...series.map(({ values }) => values.length));
  const [along, across] = [
    { stacked, grid: { display: first === "scatter" } },
    { stacked, beginAtZero: first !== "scatter" && first !== "line" },
  ];
  return {
    type: TYPES[first],
    data: { labels: Array.from({ length: count }, (_, at) => categories[at] ?? at + 1), datasets: series.map(dataset) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: LOCALE,
      indexAxis: first === "bar" ? "y" : "x",
      scales: isRound ? {} : first === "bar" ? { x: across, y: along } : { x: along, y: across },
      plugins: {
        title: { display: title !== "", text: title, font: { size: 14 } },
        legend: { display: isRound || series.length > 1, position: "bottom" },
      },
    },
  } as ChartConfiguration;
}
