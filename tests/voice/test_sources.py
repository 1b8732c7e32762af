import asyncio
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from streams.events import Draft, Heard, Say
from streams.voice import voice_socket

ECHO = """
import asyncio
from reactivex.scheduler.eventloop import AsyncIOScheduler
from streams.events import Heard
from streams.voice import stdin_bytes, transcribe

async def main():
    loop, done, turns = asyncio.get_running_loop(), asyncio.Event(), 0
    def hear(event):
        if isinstance(event, Heard):
            print(f"<{event.text}> {turns}", flush=True)
            if event.text == "quit":
                done.set()
    def ended():
        print("ended", flush=True)
        done.set()
    speech = stdin_bytes(loop).pipe(transcribe())
    with speech.subscribe(hear, on_completed=ended, scheduler=AsyncIOScheduler(loop)):
        while not done.is_set():
            turns += 1
            await asyncio.sleep(0)
asyncio.run(main())
"""
COMMAND = [sys.executable, "-X", "utf8", "-c", ECHO]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs terminals and Unix sockets")


def test_an_open_pipe_gives_its_words_at_once_and_does_not_hold_up_the_exit():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, bufsize=0, **pipes) as child:
        child.stdin.write("café\n".encode())
        assert child.stdout.readline().startswith("<café>".encode())
        child.stdin.write(b"quit\n")
        assert child.wait(30) == 0
        assert child.stderr.read() == b""


def test_a_redirected_file_leaves_the_loop_its_turns(tmp_path):
    (file := tmp_path / "words").write_text("".join(f"{n}\n" for n in range(300)) + "last")
    with file.open() as stdin:
        *lines, end = subprocess.check_output(COMMAND, stdin=stdin, text=True).splitlines()
    words, turns = zip(*map(str.split, lines), strict=True)
    assert words == (*(f"<{n}>" for n in range(300)), "<last>")
    assert len(set(turns)) >= 150
    assert end == "ended"


def test_a_large_file_is_read_only_as_fast_as_it_is_used(tmp_path):
    (file := tmp_path / "words").write_text("quit\n" + "more words\n" * 500_000)
    with file.open("rb", buffering=0) as stdin:
        subprocess.check_output(COMMAND, stdin=stdin)
        assert stdin.tell() < 20_000


@posix
def test_lines_typed_at_a_terminal():
    import pexpect

    child = pexpect.spawn(COMMAND[0], COMMAND[1:], encoding="utf-8")
    child.sendline("typed words")
    child.expect_exact("<typed words>")
    child.sendeof()
    child.expect_exact("ended")
    child.close()


@posix
@pytest.mark.parametrize("redirect", ["<&-", "0>/dev/null", "</dev/null"])
def test_no_stdin_at_all(redirect):
    shell = ["sh", "-c", f'exec "$@" {redirect}', "sh", *COMMAND]
    assert subprocess.check_output(shell, stderr=subprocess.STDOUT) == b"ended\n"


@pytest.fixture
def path():
    with tempfile.TemporaryDirectory() as short:
        yield Path(short, "voice.sock")


@posix
async def test_each_connection_is_transcribed_on_its_own(path):
    events = asyncio.Queue()
    async with voice_socket(path, events.put_nowait):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        _, one = await asyncio.open_unix_connection(path)
        _, two = await asyncio.open_unix_connection(path)
        one.write(b"half a")
        assert await events.get() == Draft("half a")
        two.write(b'{"text": "whole"}\n')
        assert await events.get() == Heard("whole")
        one.write(b" thought\n")
        assert await events.get() == Heard("half a thought")
        two.write(b"still talking")
        assert await events.get() == Draft("still talking")
    assert events.get_nowait() == Heard("still talking")
    assert not path.exists()
    one.close()
    two.close()


@posix
async def test_a_stale_socket_is_replaced_and_the_format_applies(path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    events = asyncio.Queue()
    async with voice_socket(path, events.put_nowait, "whisper-streaming"):
        _, writer = await asyncio.open_unix_connection(path)
        writer.write(b"0 1720  3 readers\n")
        writer.close()
        assert await events.get() == Heard("3 readers")


@posix
async def test_a_path_that_is_too_long_gets_one_message(tmp_path):
    events = []
    async with voice_socket(tmp_path / ("x" * 120), events.append):
        [message] = events
    assert isinstance(message, Say)
    assert "too long" in message.text
