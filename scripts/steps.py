"""Write the table of recipe steps, from their declarations."""

from pathlib import Path

from sensorsift.analytics.preparation.steps import METHODS

PAGE = Path(__file__).parents[1] / "docs" / "steps.md"


def page():
    lines = [
        "# Recipe steps",
        "",
        "`python scripts/steps.py` writes this page from the steps' declarations. Fields stand with their defaults;",
        "`…` must be given. `sensorsift prepare --list --json` explains each field.",
        "[Preparing data](prepare.md) has the rules.",
    ]
    stage = None
    for method in METHODS.values():
        if method.stage != stage:
            stage = method.stage
            lines += ["", f"## {stage.title()}", "", "| Step | Causal | Does | Fields |", "|---|---|---|---|"]
        causal = "yes" if method.causal else "no"
        lines.append(f"| `{method.name}` | {causal} | {method.meaning} | {method.describe_fields()} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
