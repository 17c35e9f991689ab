"""Time the command line's start, the counting bounds and the checks, each as a whole command."""

from benchmarks.harness import command, run, timed

SECONDS = {
    "--help": 0.3,
    "bounds 5-50x6-5": 0.5,
    "bounds 784-1000x10-10": 0.5,
    "bounds 3072-4096x20-10": 3,
    "build tent --set teeth=100000": 2,
    "check lemma-1": 5,
    "check": 60,
}
LONGER = {"report": 120}


def rows(options):
    command("check", "lemma-1")  # The first run ever compiles the region engine.
    for line, target in (SECONDS | LONGER if options.all else SECONDS).items():
        yield timed(f"`exactrelu {line}`", command(*line.split()).seconds, target)


if __name__ == "__main__":
    run(rows, __doc__, longer=True)
