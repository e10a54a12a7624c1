"""A stand-in for `python` that starts at once, as most of a short job goes on imports.

A server imports the libraries, but none of boostbound, and forks for each command. A test that
needs a real process, to kill it or to limit it, uses `sys.executable`. In CI every test does.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path

LIBRARIES = """numba pandas pyarrow.parquet pydantic.main seaborn sklearn.datasets sklearn.ensemble
snakemake.cli snakemake.persistence snakemake_executor_plugin_slurm"""
CLIENT = """#!{python} -IS
import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect({address!r})
socket.send_fds(server, [b"\\n"], [0, 1, 2])
server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
sys.exit((server.recv(1) or [1])[0])
"""


@contextmanager
def started():
    """The path of the stand-in. It takes a script, or -m and a module."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")
        listener.listen(16)
        client = Path(folder, "python")
        client.write_text(CLIENT.format(python=sys.executable, address=address))
        client.chmod(0o700)
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(
            command, stdin=listener, env=os.environ | {"PYTHONPATH": ""}
        ) as server:
            yield str(client)
            server.kill()


def serve():
    for name in LIBRARIES.split():
        importlib.import_module(name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no child needs to be waited for
    listener = socket.socket(fileno=os.dup(0))
    while True:
        with listener.accept()[0] as client:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                if not os.fork():  # a second time, as the command may replace its process
                    os._exit(run(client))
                client.send(bytes([os.waitstatus_to_exitcode(os.wait()[1]) % 256]))
                os._exit(0)


def run(client):
    """Becomes the client's process, runs its command, and returns the exit status."""
    for stream, descriptor in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(descriptor, stream)
    (sys.executable, *arguments), folder, environment = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = environment["PYTHONPATH"].split(os.pathsep)
    status = 0
    try:
        if "-m" in arguments[:2]:
            sys.argv = arguments[arguments.index("-m") + 1 :]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as ending:
        if isinstance(status := ending.code or 0, str):
            print(status, file=sys.stderr)
            status = 1
    except Exception:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    return status


if __name__ == "__main__":
    serve()
