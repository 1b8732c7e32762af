"""A private JACK server: real MIDI ports on a machine with no sound card.

In a test, import the `jack` fixture. Elsewhere, `with jack_server() as env`. Either gives the
environment variables that point a process at the server. Close every port before it stops.
End its clients cleanly: one that is killed stalls all the others for 20 s or more.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

NAMES = [f"agent-daw-test-{slot}" for slot in range(6)]
ANSWERS = "import rtmidi; c = rtmidi.MidiIn(rtmidi.API_UNIX_JACK); c.get_ports(); c.delete()"


@contextmanager
def _free_name():
    """JACK has eight slots, and a killed server keeps its own until its name is used again."""
    for name in NAMES:
        try:
            held = FileLock(Path(tempfile.gettempdir(), f"{name}.lock")).acquire(timeout=0)
        except Timeout:
            continue
        with held:
            yield name
        return
    raise RuntimeError("every JACK server name is in use by other test runs")


@contextmanager
def jack_server(period=256):
    """Messages cross between processes once every `period` samples, at 48 kHz."""
    with _free_name() as name:
        env = {
            "JACK_DEFAULT_SERVER": name,
            "JACK_NO_START_SERVER": "1",
            "JACK_NO_AUDIO_RESERVATION": "1",
            "MIDO_BACKEND": "mido.backends.rtmidi/UNIX_JACK",
        }
        quiet = {
            "env": os.environ | env,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        command = f"jackd --no-realtime --sync --timeout 2000 --name {name} -d dummy -r 48000"
        # The shell stops the server when its stdin ends, so a killed test run leaves none behind.
        script = f"{command} -p {period} & read _; kill $!; wait"
        server = subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, **quiet)
        try:
            deadline = time.monotonic() + 20
            while subprocess.run([sys.executable, "-c", ANSWERS], **quiet).returncode:
                assert time.monotonic() < deadline, "jackd did not start"
            yield env
        finally:
            server.communicate(timeout=60)


@pytest.fixture(scope="module")
def jack():
    if not shutil.which("jackd"):
        pytest.skip("jackd is not installed")
    with jack_server() as env:
        yield env
