"""python launch.py SECONDS OUTPUT COMMAND...: prints the command's time and peak memory as JSON."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

limit, output, *command = sys.argv[1:]
started = time.perf_counter()
try:
    with Path(output).open("wb") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL)
except FileNotFoundError:
    print(json.dumps({"failure": "not installed"}))
    sys.exit()
signal.signal(signal.SIGALRM, lambda *_: process.kill())
signal.setitimer(signal.ITIMER_REAL, float(limit))
usage = os.wait4(process.pid, 0)[2]
seconds = time.perf_counter() - started
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
late = {"failure": f"over {limit} s"} if seconds >= float(limit) else {}
print(json.dumps({"whole": seconds, "memory": megabytes, **late}))
