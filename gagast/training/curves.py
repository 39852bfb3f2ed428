"""Loss curves as a picture."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from gagast.files import replacing


def plot_losses(history: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    examples = [record["examples"] for record in history]
    axes.plot(examples, [record["loss"] for record in history], ":", color="grey", label="training")
    for name in dict.fromkeys(name for record in history for name in record["validation"]):
        axes.plot(examples, [record["validation"].get(name, float("nan")) for record in history], ".-", label=name)
    for stage, end in {record["stage"]: record["examples"] for record in history}.items():
        axes.axvline(end, color="lightgrey", zorder=0)
        axes.text(end, 0.99, stage, transform=axes.get_xaxis_transform(), rotation=90, ha="right", va="top")
    axes.set(xlabel="examples", ylabel="loss per token")
    figure.legend(loc="outside right upper", fontsize="small")
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)
