"""Table 1 and the claims, in Markdown and LaTeX."""

import re

import pandas as pd

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]$&]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))


def markdown(table: pd.DataFrame) -> str:
    header, *rows = [map(markdown_text, row) for row in [table.columns, *table.to_numpy()]]
    lines = [header, ["---"] * table.shape[1], *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def latex(table: pd.DataFrame, caption: str) -> str:
    header, *rows = [
        " & ".join(map(latex_text, row)) + r" \\" for row in [table.columns, *table.to_numpy()]
    ]
    opening = rf"\begin{{tabular}}{{ll{'r' * (table.shape[1] - 2)}}}"
    lines = [r"\begin{table}", r"\centering", opening, r"\hline", header, r"\hline", *rows]
    lines += [r"\hline", r"\end{tabular}", rf"\caption{{{latex_text(caption)}}}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def formatted(values: pd.Series, pattern: str) -> pd.Series:
    return values.astype(object).map(lambda value: "" if pd.isna(value) else pattern.format(value))


def table1_for_reading(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Its cells as text, and its caption."""
    cells = {
        "Experiment": table["experiment"],
        "Series": table["series"],
        "Confidence": formatted(table["confidence"], "{:.1f}%"),
        "Published": formatted(table["published"], "{:.1f}%"),
        "Mean gap": formatted(table["mean_gap"], "{:.4f}"),
        "Fits": formatted(table["fits"], "{:,}"),
        "Not fitted": formatted(table["unfitted"], "{:,}"),
    }
    caption = (
        "Table 1. The share of fits whose gap stays below the published curve, which is not a "
        "guarantee. A fit for which the curve is not a number counts against it."
    )
    changed = table[table["other_settings"].fillna("") != ""].drop_duplicates("experiment")
    for row in changed.itertuples():
        caption += f" Not the paper's settings in {row.experiment}: {row.other_settings}."
    return pd.DataFrame(cells), caption


def claims_markdown(claims: pd.DataFrame) -> str:
    parts = ["# Claims\n\nIntervals are at 95%.\n"]
    for _, rows in claims.groupby("claim", sort=False):
        overall, details = rows.iloc[0], rows.iloc[1:]
        parts.append(
            f"## {markdown_text(overall['statement'])}\n\n"
            f"From the {overall['source']}. Verdict: **{overall['verdict']}** "
            f"({markdown_text(overall['statistic'])}).\n\nRule: {markdown_text(overall['rule'])}\n"
        )
        if overall["other_settings"]:
            parts.append(
                f"Not the paper's settings in {markdown_text(overall['other_settings'])}.\n"
            )
        if len(details):
            shown = details[["experiment", "series", "statistic", "verdict"]]
            parts.append(markdown(shown.rename(columns=str.capitalize)))
    return "\n".join(parts)
