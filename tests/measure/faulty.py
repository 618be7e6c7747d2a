"""A backend that misbehaves in the way that its option `fault` names."""

import ctypes
import os
import random
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np

from bakeoff import Backend, Unsupported, hookimpl

backend = Backend("faulty", options={"fault": "none"})
calls = 0


def note_pid(pid):
    with Path(os.environ["FAULTY_PIDS"]).open("a") as file:
        print(pid, file=file)


def leave_children():
    for new_session in (False, True):
        note_pid(subprocess.Popen(["sleep", "600"], start_new_session=new_session).pid)
    if os.fork() == 0:  # A daemon: its parent leaves at once.
        os.setsid()
        if os.fork() == 0:
            note_pid(os.getpid())
            time.sleep(600)
        os._exit(0)
    os.wait()


@hookimpl
def entropy(p, options):
    global calls
    calls += 1
    if calls == 1:
        note_pid(os.getpid())
    right = -np.sum(p * np.log(p), axis=-1)
    match options["fault"]:
        case "raises":
            raise ZeroDivisionError("no luck")
        case "raises_undecodable":
            raise ValueError(os.fsdecode(b"bad \xff name"))
        case "raises_unprintable":
            raise type("Odd", (Exception,), {"__str__": lambda self: 1 / 0})
        case "raises_later" if calls > 1:
            raise RuntimeError("second call")
        case "interrupts":
            raise KeyboardInterrupt
        case "recurses":
            return entropy(p, options)
        case "declines":
            raise Unsupported("too many rows")
        case "sys_exit":
            sys.exit(0)
        case "os_exit":
            print("last words")
            os._exit(0)
        case "aborts":
            os.abort()
        case "segfaults":
            ctypes.string_at(0)
        case "kills_its_group":
            os.killpg(0, signal.SIGKILL)
        case "closes_descriptors":
            os.closerange(3, 1024)
        case "hangs":
            while True:
                time.sleep(0.01)
        case "hangs_in_c":
            ctypes.PyDLL(None).sleep(600)
        case "ignores_sigterm":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            leave_children()
            time.sleep(600)
        case "leaves_children" if calls == 1:
            leave_children()
        case "leaves_a_thread" if calls == 1:
            threading.Thread(target=time.sleep, args=(600,)).start()
        case "reads_stdin":
            input()
        case "eats_memory":
            held = []
            while len(held) < 100:
                held.append(np.ones(2**22))
            time.sleep(600)
        case "prints_a_gigabyte" if calls == 1:
            for _ in range(1024):
                os.write(1, bytes(2**20))
        case "returns_a_gigabyte":
            return np.zeros(2**27)
        case "returns_none":
            return None
        case "returns_text":
            return "1.27"
        case "returns_objects":
            return right.astype(object)
        case "writes_input":
            p[3, 1] = 0.5
        case "changes_state":
            os.chdir("/")
            os.environ["OMP_NUM_THREADS"] = "64"
            np.seterr(all="raise")
            random.seed(0)
            warnings.simplefilter("error")
            sys.stdout = None
            np.log2 = None
    return right
