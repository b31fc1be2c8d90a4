"""Runs a command and writes its wall time, CPU time and peak memory to a file.

A process starts out with its parent's peak memory, so commands are started from this small one.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    with open(report, "w") as file:
        file.write(f"{seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss * 1024}")
    sys.exit(os.waitstatus_to_exitcode(status))
