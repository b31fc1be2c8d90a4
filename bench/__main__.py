"""Times landfall beside its peers, and prints a Markdown table."""

import argparse
import contextlib
import fnmatch
import os
import signal
import sys
import tempfile
from pathlib import Path

from bench import conversions, loads, transfers
from bench.race import Timing, run_race
from bench.setting import Setting

RACES = transfers.RACES | conversions.RACES | loads.RACES


def describe(timing: Timing) -> str:
    return f"{timing.seconds:.2f} | {timing.cpu_seconds:.2f} | {timing.peak_bytes / 1e6:.0f}"


def table_row(name: str, timings: dict[str, Timing]) -> str:
    ours = timings.pop("landfall")
    if not timings:
        return f"| {name} | {describe(ours)} | | | | | |"
    peer = min(timings, key=lambda peer: timings[peer])
    ratio = timings[peer].seconds / ours.seconds
    return f"| {name} | {describe(ours)} | {peer} | {describe(timings[peer])} | {ratio:.2f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=f"Races: {', '.join(RACES)}")
    parser.add_argument("races", nargs="*", default=["*"], help="names or globs; default: all")
    parser.add_argument("--rounds", type=int, default=5, help="the best of this many counts")
    parser.add_argument("--all-peers", action="store_true", help="also print the slower peers, to stderr")
    arguments = parser.parse_args()
    names = [name for name in RACES if any(fnmatch.fnmatch(name, pattern) for pattern in arguments.races)]
    if not names:
        parser.error("no race matches")

    # So that servers are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    data = Path(os.environ["LANDFALL_DEV_CACHE"]) / "bench"
    data.mkdir(exist_ok=True)
    print("| Race | landfall, s | CPU, s | MB | Fastest peer | s | CPU, s | MB | Ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
    with contextlib.ExitStack() as stack:
        in_memory = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        on_disk = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=data)))
        setting = Setting(data, in_memory, stack)
        for name in names:
            race = RACES[name](setting)
            timings = run_race(race, on_disk if race.on_disk else in_memory, arguments.rounds)
            for contender, timing in timings.items() if arguments.all_peers else ():
                print(f"  {contender}: {describe(timing)}", file=sys.stderr)
            print(table_row(name, timings), flush=True)


if __name__ == "__main__":
    main()
