"""A microphone for the bridge: local speech recognition, in a process of its own."""


class CannotListen(Exception):
    """Listening cannot start or go on. The message says why, and the fix."""
