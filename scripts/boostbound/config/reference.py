"""The JSON Schema and the settings reference, both from the settings' own model.

`python -m boostbound.config.reference` rewrites them.
"""

import json
from typing import Any

from boostbound.config.settings import Settings
from boostbound.config.views import VIEWS
from boostbound.provenance import WORKFLOW

_GROUPS = [
    "Dataset",
    "Model",
    "Experiment",
    "Range",
    "Learner",
    "Ranking",
    "Style",
    "Paper",
    "Benchmark",
]
_INTRODUCTION = """# Settings

<!-- Written by `python -m boostbound.config.reference`. Edit the docstrings, not this page. -->

`config.yaml` holds the default study, and `config.benchmark.yaml` the [benchmark](benchmark.md).
Your own entries are laid over them: mappings merge, lists and single values replace, and `null`
removes an entry. Give them with `--configfile mine.yaml` or `--config delta=0.01`, after any
targets. `boostbound run` also reads the working folder's `config.yaml`. For completion in an
editor, point it at `config.schema.json`.

This adds one experiment and runs only that:

```yaml
run: [trees]
experiments:
  trees:
    dataset: breast_cancer
    learner: [stump, tree3, {estimator: sklearn.naive_bayes.GaussianNB}]
    sweep: m
    m: {from: 50, to: 250, step: 50}
    repeats: 5
    views: [errors, certificates]
```

The defaults below apply where no file gives a value.

A config may have up to 200 experiments and 200,000 values. An experiment may have five million fits
in 10,000 series, and a generated draw 500 million cells. `boostbound run` checks a config's size
before Snakemake reads it, and refuses a YAML template, which could run code. Plain `snakemake` has
expanded both before they can be checked, so run other people's configs through `boostbound run`.
"""


def schema() -> dict[str, Any]:
    """Nothing is required, as a user's file is laid over the defaults."""
    whole = Settings.model_json_schema()
    for group in (whole, *whole["$defs"].values()):
        group.pop("required", None)
    return whole


def _section(group: dict[str, Any]) -> str:
    rows = []
    for key, entry in group["properties"].items():
        default = entry.get("default")
        shown = (
            "" if default in (None, [], {}) or isinstance(default, dict) else json.dumps(default)
        )
        rows.append(f"| `{key}` | {shown and f'`{shown}`'} | {entry['description']} |")
    head = [f"## {group['title']}", "", group["description"], "", "| Key | Default | Meaning |"]
    return "\n".join([*head, "| --- | --- | --- |", *rows, ""])


def page() -> str:
    whole = schema()
    sections = [_section(whole), *(_section(whole["$defs"][name]) for name in _GROUPS)]
    views = [
        f"| `{name}` | {', '.join(view.sweeps)} | {view.caption} |" for name, view in VIEWS.items()
    ]
    views = ["## Views", "", "| View | Sweeps | Shows |", "| --- | --- | --- |", *views, ""]
    return "\n".join([_INTRODUCTION, *sections, "\n".join(views)])


def generated_files() -> dict[str, str]:
    return {
        "config.schema.json": json.dumps(schema(), indent=1) + "\n",
        "docs/reference/settings.md": page(),
    }


if __name__ == "__main__":
    for name, content in generated_files().items():
        (WORKFLOW / name).write_text(content, encoding="utf-8")
