"""The voice: the bytes that recognisers print, and the words in them."""

from streams.voice.hush import hush
from streams.voice.socket import voice_socket
from streams.voice.stdin import stdin_bytes
from streams.voice.transcribe import transcribe

__all__ = ["hush", "stdin_bytes", "transcribe", "voice_socket"]
