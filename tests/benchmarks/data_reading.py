"""Time and peak memory of `bakeoff data`, start-up included. The figures are in docs/data.md.

Usage: python tests/benchmarks/data_reading.py FOLDER
The first call writes about 600 MB of seeded files into FOLDER, and later calls time them.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

FILES = ["small.csv", "tall.csv", "semi.csv", "tall.parquet", "wide.csv", "book.xlsx", "ids.csv"]


def write_files(folder):
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    random = np.random.default_rng(1)

    def table(rows, columns, decimals):
        numbers = {f"x{i}": random.normal(size=rows).round(decimals) for i in range(columns)}
        kind = pa.array(["cat", "dog", "bird"]).take(random.integers(3, size=rows))
        return pa.table({**numbers, "kind": kind})

    tall = table(10**6, 19, 6)
    names = [f"user-{row}" for row in range(len(tall))]
    texts = {
        "small.csv": table(40, 6, 2),
        "tall.csv": tall,
        "wide.csv": table(200, 20_000, 4),
        "ids.csv": pa.table({"x": tall["x0"], "name": names, "kind": tall["kind"]}),
    }
    for name, content in texts.items():
        csv.write_csv(content, folder / name, csv.WriteOptions(quoting_style="none"))
    european = (folder / "tall.csv").read_bytes().translate(bytes.maketrans(b",.", b";,"))
    (folder / "semi.csv").write_bytes(european.replace(b"\n", b"\r\n"))
    parquet.write_table(tall, folder / "tall.parquet")
    tall.slice(0, 20_000).to_pandas().to_excel(folder / "book.xlsx", index=False)


def measure(title, *arguments):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments], **quiet).pid, 0)
    seconds, code = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    print(f"{title:<20}{seconds:5.1f} s {usage.ru_maxrss >> 10:6,} MiB   exit {code}", flush=True)


def main(folder):
    # Never both in one process: a child's peak memory starts from its parent's.
    if not all((folder / name).exists() for name in FILES):
        folder.mkdir(parents=True, exist_ok=True)
        write_files(folder)
        print("The files are written. Run this again to time them.")
        return
    for name in FILES:
        measure(name, "-m", "bakeoff", "data", folder / name, "--label", "kind")
    plain = "import sys, pandas; pandas.read_csv(sys.argv[1])"
    measure("pandas on tall.csv", "-c", plain, folder / "tall.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
