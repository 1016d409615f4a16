"""The results, for a program and for a person."""

from decimal import Decimal
from typing import Any

from .runner import Result

# The product's aim for a good model.
FEW_STEPS = 5


def as_json(results: list[Result], provider: str, model: str | None, seed: int, ceiling: Decimal) -> dict[str, Any]:
    solved = [result for result in results if result.verdict == "solved"]
    return {
        "provider": provider,
        "model": model,
        "seed": seed,
        "ceiling_usd": float(ceiling),
        "run": sum(result.verdict != "not run" for result in results),
        "solved": len(solved),
        "solved_in_five_steps": sum(result.steps <= FEW_STEPS for result in solved),
        "steps": sum(result.steps for result in results),
        "cost_usd": float(sum(result.cost for result in results)),
        "cost_estimated": any(result.is_cost_estimated for result in results),
        "jobs": [
            {
                "job": result.job.number,
                "name": result.job.name,
                "verdict": result.verdict,
                "why": result.why,
                "steps": result.steps,
                "cost_usd": float(result.cost),
                "cost_estimated": result.is_cost_estimated,
            }
            for result in results
        ],
    }


def as_table(report: dict[str, Any]) -> str:
    def line(number: object, name: str, steps: object, cost: str, result: str) -> str:
        # A cause can quote a file's name or a provider's words.
        printable = "".join(letter if letter.isprintable() else " " for letter in result)
        return f"{number:>2}  {name:<24}{steps:>6}{cost:>10}  {printable}"

    def cost(of: dict[str, Any]) -> str:
        return f"{'~' if of['cost_estimated'] else ''}${of['cost_usd']:.4f}"

    total = f"{report['solved']} of {report['run']} solved, {report['solved_in_five_steps']} in at most five steps"
    if not_run := len(report["jobs"]) - report["run"]:
        total = f"{total}; {not_run} not run" if report["run"] else "no job was run"
    heading = f"{report['provider']}, {report['model'] or 'no model'}, seed {report['seed']}, ceiling ${report['ceiling_usd']:g}"
    lines = [heading, "", line("#", "Job", "Steps", "Cost", "Result")]
    for job in report["jobs"]:
        lines.append(line(job["job"], job["name"], job["steps"], cost(job), ": ".join(filter(None, [job["verdict"], job["why"]]))))
    return "\n".join([*lines, line("", "Total", report["steps"], cost(report), total)])
