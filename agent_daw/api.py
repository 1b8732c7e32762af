"""The public names of `agent_daw`."""

from agent_daw.behaviour.api import Beat, Behaviour, Intent, Streams, plays
from agent_daw.behaviour.arguments import call_for
from agent_daw.state.events import Arm, Fire, Lift, Light, Press, Select, Strike
from agent_daw.state.model import State
from operators.chord_window import chord_window
from operators.follow import follow
from operators.loop_repeat import loop_repeat
from operators.newest_wins import newest_wins
from operators.pressure_to_param import pressure_to_param
from operators.quantize import quantize
from streams.events import WORDS, Call, Refused, Say, Signal, Slide, Spoken, Tick, Turn, Utterance

__all__ = [
    "WORDS",
    "Arm",
    "Beat",
    "Behaviour",
    "Call",
    "Fire",
    "Intent",
    "Lift",
    "Light",
    "Press",
    "Refused",
    "Say",
    "Select",
    "Signal",
    "Slide",
    "Spoken",
    "State",
    "Streams",
    "Strike",
    "Tick",
    "Turn",
    "Utterance",
    "call_for",
    "chord_window",
    "follow",
    "loop_repeat",
    "newest_wins",
    "plays",
    "pressure_to_param",
    "quantize",
]
