"""Measure Pincite against its speed targets, and print a Markdown table. docs/speed.md gives the method.

python benchmarks/speed.py DATA WORK [--parts PART...] [--peer-packages DIR]
"""

import argparse
import sys
import time
from pathlib import Path

from timing.parts import PARTS, Bench

from pincite.domain.settings import Models
from pincite.system import host


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the evaluation data; see docs/evaluation.md")
    parser.add_argument("work", type=Path, help="where inputs are kept between runs; about 4 GB")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--chat", default=Models().chat, help="the chat model of both sides")
    parser.add_argument("--copies", type=int, default=10, help="how many times larger the large library is")
    parser.add_argument("--peer-packages", type=Path, metavar="DIR", help="where requirements.txt was installed")
    parser.add_argument("--questions", type=int, default=10, metavar="N", help="from each of the three sets")
    parser.add_argument("--practice", action="store_true", help="give `peer` the practice lines, not the blind ones")
    args = parser.parse_args()
    if not (args.data / "finance/cases.jsonl").is_file():
        parser.error(f"{args.data} has no finance/cases.jsonl")
    if "peer" in args.parts and not (args.peer_packages and (args.peer_packages / "llama_index").is_dir()):
        parser.error("the part `peer` needs --peer-packages: see benchmarks/requirements.txt")
    return args


def main() -> int:
    args = parse_arguments()
    bench, started, all_met = Bench(args), time.perf_counter(), True
    print("| Measure | Pincite | Against | Ratio | Target | Met |\n" + "|---" * 6 + "|", flush=True)
    for part in args.parts:
        for row in PARTS[part](bench):
            print(f"| {' | '.join(row[:-1])} | {'yes' if row.is_met else '**no**'} |", flush=True)
            all_met &= row.is_met
    print(f"\n{args.chat}, {host.physical_cores()} cores, {(time.perf_counter() - started) / 60:.1f} minutes in all.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
