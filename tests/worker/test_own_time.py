import os
import subprocess
import sys
import time

from bakeoff.worker.timer import Subject


def lap(function):
    return Subject(function, None, None, lambda: None).lap(1)


def compute(seconds=0.1):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def test_own_time_counts_sleep_but_not_a_rival_on_the_same_core():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    spin = [sys.executable, "-c", "print(flush=True)\nwhile True: pass"]
    try:
        with subprocess.Popen(spin, stdout=subprocess.PIPE) as rival:
            try:
                rival.stdout.readline()
                busy, sleepy = lap(compute), lap(lambda: (compute(), time.sleep(0.1)))
            finally:
                rival.kill()
    finally:
        os.sched_setaffinity(0, allowed)
    assert 0.1 <= busy.own_seconds < 0.11 < 0.13 < busy.seconds
    assert 0.19 < sleepy.own_seconds < sleepy.seconds - 0.03
