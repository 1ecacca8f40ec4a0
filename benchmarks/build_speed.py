"""Times whole builds against three scripts that check nothing: `make bench`. Needs 15 GB of disk, or 3 with --quick."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

SCRIPTS = ["row_wise", "batched", "bare_polars"]
EUROBENCH = [sys.executable, "-m", "eurobench_dagster"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object, env: dict[str, str] | None = None) -> Cost:
    """Wall time and peak memory of a whole process."""
    environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"} | (env or {})
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def stand_in(call: str) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    measure(sys.executable, "-c", f"from benchmarks.stand_in import *; {call}")
    os.sync()


def generate(mirror: Path, scale: int = 1, languages: str = "europe") -> None:
    stand_in(f"write_mirror(Path({str(mirror)!r}), {scale}, {languages!r})")


def rows_in(folder: Path) -> int:
    return sum(path.read_bytes().count(b"\n") for path in folder.glob("*/*/*.jsonl"))


def report(work: str, costs: list[Cost], note: str = "") -> float:
    times, megabytes = [cost.seconds for cost in costs], max(cost.megabytes for cost in costs)
    spread = f"{min(times):.2f} to {max(times):.2f}" if len(times) > 1 else ""
    print(f"{work:40}{median(times):8.2f} s {spread:>16}{megabytes:8.0f} MB  {note}", flush=True)
    return median(times)


def run(folder: Path, repeats: int, quick: bool) -> None:
    mirror, out, costs = folder / "mirror", folder / "out", defaultdict[str, list[Cost]](list)
    build = [*EUROBENCH, "build", "--mirror", mirror, "--out", out]

    def from_empty(*flags: object) -> Cost:
        shutil.rmtree(out, ignore_errors=True)
        os.sync()
        return measure(*build, *flags)

    def against(work: str, found: list[Cost], note: str = "") -> None:
        report(work, found, f"{median(cost.seconds for cost in found) / whole:.2f} of a full build{note}")

    generate(mirror)
    for _ in range(repeats):
        for script in SCRIPTS:
            shutil.rmtree(folder / "cache", ignore_errors=True)
            cold = {"HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "1"}
            costs[script].append(
                measure(sys.executable, "-m", f"benchmarks.scripts.{script}", mirror, folder / script, env=cold)
            )
        costs["full"].append(from_empty())
        costs["rebuild, nothing changed"].append(measure(*build))
        for work, benchmarks in (("French MMLU", ["mmlu"]), ("French in all six", [])):
            stand_in(f"reword(Path({str(mirror)!r}), 'fr', {benchmarks})")
            costs[f"rebuild, {work} changed"].append(measure(*build))
    print(f"Stand-in text, {os.cpu_count()} cores. Median time, its range, and peak memory of the largest process.")
    whole = report("full build", costs.pop("full"), f"{rows_in(out / 'release'):,} rows")
    for work, found in costs.items():
        against(work, found, f"; {rows_in(folder / work):,} rows" if work in SCRIPTS else "")
    report("eurobench --help", [measure(*EUROBENCH, "--help") for _ in range(9)])
    if quick:
        return
    for fault in ("flagged", "refused"):
        stand_in(f"write_mirror(Path({str(mirror)!r}), fault={fault!r})")
        against(f"every row of ten languages {fault}", [from_empty("--allow-partial")])
    for work, scale, languages in (("--languages all", 1, "all"), ("ten times the rows", 10, "europe")):
        shutil.rmtree(folder)
        generate(mirror, scale, languages)
        against(work, [from_empty("--languages", languages)], f"; {rows_in(out / 'release'):,} rows")
        if scale == 1:
            report("  its verify, which passes", [measure(*EUROBENCH, "verify", out / "release")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="only the scripts, the full build and the rebuilds")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="eurobench-bench-") as scratch:
        run(Path(scratch), arguments.repeats, arguments.quick)
