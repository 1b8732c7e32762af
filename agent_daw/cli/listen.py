"""`agent-daw listen`: transcribe the microphone, or a recording, for the running bridge."""

from __future__ import annotations

import argparse
import signal
import sys

from loguru import logger

from agent_daw.listen import CannotListen
from agent_daw.listen.courier import Courier


def run(args: argparse.Namespace) -> int:
    """Listen until interrupted. Words that never reached the bridge are printed on stdout."""
    unsent = 0

    def spill(words: str) -> None:
        nonlocal unsent
        unsent += 1
        sys.stdout.buffer.write(f"{words}\n".encode())
        sys.stdout.buffer.flush()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    courier = Courier(args.data_dir / "port", spill)
    try:
        _listen(args, courier)
    except KeyboardInterrupt:
        pass
    except CannotListen as error:
        raise SystemExit(str(error)) from error
    except ModuleNotFoundError as error:
        raise SystemExit(
            f"agent-daw listen needs its extra ({error.name} is missing). In the checkout, run:\n"
            f'  {sys.executable} -m pip install -e ".[listen]"'
        ) from error
    finally:
        courier.close()
    if unsent:
        raise SystemExit("The words on stdout did not reach the bridge. Pipe them into agent-daw.")
    return 0


def _listen(args: argparse.Namespace, courier: Courier) -> None:
    from agent_daw.listen.audio import microphone, recording
    from agent_daw.listen.models import DEFAULT_MODEL
    from agent_daw.listen.phrases import Phrases, silero
    from agent_daw.listen.recogniser import Recogniser
    from agent_daw.listen.relay import relay

    with recording(args.input) if args.input else microphone(args.device) as sound:
        recognise = Recogniser(args.model or DEFAULT_MODEL, args.language)
        phrases = Phrases(silero())
        logger.info("Listening. Ctrl+C stops.")
        relay(sound, phrases, recognise, courier)
    while not courier.wait(timeout=0.5):
        pass  # Windows delivers Ctrl+C only between waits.
