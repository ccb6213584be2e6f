"""`make bench`, or `make bench ONLY="solver serving"`. Keep the machine otherwise idle."""

import importlib
import subprocess
import sys

#: `strength` takes long, and runs only by name.
NAMES = (
    "environments",
    "scaling",
    "solver",
    "memory",
    "startup",
    "robots",
    "web",
    "serving",
    "rooms",
    "league",
    "cluster",
    "training",
    "learners",
    "endgames",
    "user_code",
    "judging",
    "intervals",
    "opponent",
)

chosen = sys.argv[1:] or NAMES
if unknown := set(chosen) - {*NAMES, "strength"}:
    sys.exit(f"unknown benchmark {unknown.pop()}: choose from {', '.join(NAMES)}, strength")
if len(chosen) == 1:
    print(f"\n== {chosen[0]}", flush=True)
    importlib.import_module(f"benchmarks.{chosen[0]}").main()
else:  # a process each, so that none inherits another's heap or threads
    sys.exit(
        max(
            subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode for name in chosen
        )
    )
