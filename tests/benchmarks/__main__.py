"""`python -m tests.benchmarks [NAME ...]` prints the rows of each bench_NAME.py as a Markdown table."""

import importlib
import sys
from pathlib import Path


def main(names):
    names = names or sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*")
    )
    missed = False
    for name in names:
        print(f"\n## {name}\n\n| what | measured | target | detail |\n|---|---|---|---|", flush=True)
        for row in importlib.import_module(f"tests.benchmarks.bench_{name}").rows():
            bounds = (("≤", row.at_most), ("≥", row.at_least))
            target = ", ".join(f"{sign} {bound:,g}" for sign, bound in bounds if bound is not None)
            value = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.3g}"
            verdict = "" if row.met else " **missed**"
            print(f"| {row.name} | {value} {row.unit} | {target}{verdict} | {row.detail} |", flush=True)
            missed |= not row.met
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
