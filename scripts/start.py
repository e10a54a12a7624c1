"""Starts a job: `python start.py SCRIPT TICKET`, where SCRIPT names a module beside this one."""

import gc
import sys
from importlib import import_module
from pathlib import Path

from boostbound.job import run

if __name__ == "__main__":
    # Searching the libraries' objects for garbage would take a third of a short job.
    gc.disable()
    script = import_module(sys.argv[1])
    gc.freeze()
    gc.enable()
    run(script.main, Path(str(script.__file__)), Path(sys.argv[2]))
