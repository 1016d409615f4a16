"""Runs one script as a task."""

import json

from .replies import script


def done(cli, model, code):
    """What the model is told of a script that must end well."""
    [result] = cli.results(model, script(code))
    assert not result.startswith("Error"), result
    return result


def value(cli, model, expression, after=""):
    return json.loads(done(cli, model, f"{after}\n;console.log(JSON.stringify({expression}))").splitlines()[0])


def unrefused(cli, model, causes, each=""):
    """Tries each statement, after `each`. Gives those whose error lacks their cause, with what came instead."""
    attempts = ",".join(f"async () => {{ {each}\n;{statement} }}" for statement in causes)
    trying = f'const said = []; for (const attempt of [{attempts}]) said.push(await attempt().then(() => "", (error) => error.message))'
    said = value(cli, model, "said", after=trying)
    return {statement: message for (statement, cause), message in zip(causes.items(), said) if cause not in message}
