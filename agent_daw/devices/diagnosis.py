"""What is wrong with MIDI, and the fix: for the running instrument and for `doctor`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agent_daw.devices.catalog import GENERIC, Catalog, MidiSetup
from agent_daw.devices.choice import Rig, choose, why_none
from streams.midi import Ports, back_end

PLUG_IN = "Plug a controller in, or play in the console."


@dataclass(frozen=True, slots=True)
class Finding:
    """One check. A `note` is worth knowing, but stops nobody from playing.

    A failure has a `fix`, unless its `detail` already gives one.
    """

    check: str
    status: Literal["ok", "note", "failed"]
    detail: str
    fix: str = ""


def back_end_fix() -> str:
    """How to get a MIDI back end on this system."""
    system = "reinstall python-rtmidi"
    if sys.platform == "linux":
        system = "install libasound2 and run `sudo modprobe snd-seq` (or start JACK)"
    return f"For a controller, check MIDO_BACKEND or {system}, then start again."


def no_back_end(error: OSError) -> str:
    return f"No MIDI back end ({error}). {back_end_fix()}"


def busy(rig: Rig, error: OSError) -> str:
    return (
        f"{rig.title} is probably in use by another program. "
        f"Close the MPC software, DAW or other Agent DAW that holds it ({error})."
    )


def remark(rig: Rig) -> str | None:
    """What a player should know about a controller that works only in part."""
    if rig.profile.speaks and rig.output is None:
        return f"{rig.title} has no MIDI output to light it by. Check midi.outputDevice."
    if rig.model == GENERIC and not rig.profile.speaks:
        return (
            f"{rig.title} has no profile, so it stays unlit. "
            "`agent-daw calibrate` maps it and `agent-daw sysex-probe` tries its lights."
        )
    return None


def diagnose(setup: MidiSetup, playing: str | None = None) -> list[Finding]:
    """Check profiles, back end, ports and controller. Blocks briefly, and sends nothing.

    `playing` is the controller that a running bridge holds, whose ports are left to it.
    """
    findings = []
    try:
        catalog = Catalog.load(setup)
    except ValueError as error:
        findings.append(Finding("MIDI profiles", "failed", str(error), "Correct or remove it."))
        catalog = Catalog.load(MidiSetup())
    else:
        findings.append(Finding("MIDI profiles", "ok", ", ".join(catalog.profiles)))
    try:
        ports = back_end()
    except OSError as error:
        return [*findings, Finding("MIDI back end", "failed", str(error), back_end_fix())]
    findings.append(Finding("MIDI back end", "ok", ports.api))
    try:
        findings.extend(_controller(catalog, ports, playing))
    finally:
        ports.dispose()
    return findings


def _controller(catalog: Catalog, ports: Ports, playing: str | None) -> Iterator[Finding]:
    names = ports.names()
    inputs, outputs = (", ".join(side) or "none" for side in names)
    yield Finding("MIDI ports", "ok", f"inputs: {inputs}; outputs: {outputs}")
    rig = choose(catalog, names)
    if rig is None:
        why = why_none(catalog, names)
        yield Finding("Controller", "failed" if why else "note", "none found", why or PLUG_IN)
        return
    detail = f"{rig.title} on {rig.input}, with the profile {rig.model}"
    if rig.device in catalog.calibration.devices:
        detail += ", calibrated"
    try:
        if rig.title != playing:
            ports.open(rig.input, rig.output, lambda _: None)
    except OSError as error:
        yield Finding("Controller", "failed", detail, busy(rig, error))
    else:
        fix = remark(rig)
        yield Finding("Controller", "note" if fix else "ok", detail, fix or "")
