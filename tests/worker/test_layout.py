import os
import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from bakeoff.worker.layout import level_heap

litter = [bytes(600 + 7 * n) for n in range(int(sys.argv[1]))][::2]
np.empty(9999)
level_heap(int(sys.argv[2]))
print(np.empty(9999).ctypes.data % 4096)
"""


def place(litter, offset):
    command = [sys.executable, "-c", PROGRAM, str(litter), str(offset)]
    as_in_a_worker = {"MALLOC_MMAP_THRESHOLD_": str(1 << 25), "OPENBLAS_NUM_THREADS": "1"}
    return int(subprocess.check_output(command, env={**os.environ, **as_in_a_worker}))


def test_the_next_array_starts_at_the_offset_whatever_was_allocated_before():
    assert [place(10, 1024), place(900, 1024), place(10, 2000)] == [1024, 1024, 2000]
