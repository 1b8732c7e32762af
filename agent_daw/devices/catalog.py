"""Everything known about controllers before one is plugged in: profiles, settings, calibration."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

from agent_daw.devices.calibration import UNLIT, Calibration, Corrections, read_calibration
from agent_daw.devices.controls import KNOBS, NAMES, Address, Control, overlaid
from agent_daw.devices.profile import Profile, checked_pattern
from agent_daw.settings.files import read_model

GENERIC = "generic"


@dataclass(frozen=True, slots=True)
class MidiSetup:
    """The player's MIDI settings. Whatever is left out comes from the profile.

    `notes` and `ccs` renumber controls by name: a button, `encoder`, `encoder_push` or `strip`.
    """

    input_device: str | None = None
    output_device: str | None = None
    sysex_device_id: int | None = None
    calibration: Path | None = None
    profiles: Path | None = None
    notes: Mapping[str, int] = field(default_factory=dict)
    ccs: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Catalog:
    """Profiles are named after their files, and the player's own come first."""

    setup: MidiSetup
    profiles: Mapping[str, Profile]
    calibration: Calibration

    @classmethod
    def load(cls, setup: MidiSetup) -> Catalog:
        """Raises `ValueError`, naming the file, the field and the fix."""
        _check(setup)
        own = sorted(setup.profiles.glob("[!.]*.json")) if setup.profiles else []
        profiles = {path.stem: read_model(path, Profile) for path in own}
        shipped = resources.files("agent_daw.defaults") / "devices"
        for file in sorted(shipped.iterdir(), key=lambda file: file.name):
            name = file.name.removesuffix(".json")
            profiles.setdefault(name, Profile.model_validate_json(file.read_bytes()))
        calibration = read_calibration(setup.calibration)
        for device, corrections in calibration.devices.items():
            if corrections.lights not in (None, UNLIT, *profiles):
                raise ValueError(
                    f"{setup.calibration}: devices.{device}.lights: {corrections.lights!r} is no "
                    f"profile. Use one of {', '.join((*profiles, UNLIT))}."
                )
        return cls(setup, profiles, calibration)

    def corrections(self, device: str) -> Corrections:
        return self.calibration.devices.get(device, Corrections())

    def fitted(self, model: str, device: str) -> Profile:
        """A model's profile, under the settings, under the device's calibration."""
        profile, corrections = self.profiles[model], self.corrections(device)
        controls = overlaid(profile.controls, self._renumbered(profile))
        profile = profile.model_copy(update={"controls": overlaid(controls, corrections.controls)})
        return self.lit_like(profile, corrections.lights or model, own=model)

    def lit_like(self, profile: Profile, model: str, *, own: str | None = None) -> Profile:
        """A profile lit as `model` is. Of another model's lights, only the pads' are borrowed."""
        changes: dict[str, object] = {}
        if model != own:
            changes = {"enter": (), "leave": (), "pad_light": None}
            if model != UNLIT:
                changes = {
                    key: getattr(self.profiles[model], key) for key in [*changes, "device_id"]
                }
            changes |= {"lamps": (), "strip_lights": (), "screen": None}
        if self.setup.sysex_device_id is not None:
            changes["device_id"] = self.setup.sysex_device_id
        return profile.model_copy(update=changes)

    def _renumbered(self, profile: Profile) -> dict[str, Control]:
        addresses = {name: Address("note", note, None) for name, note in self.setup.notes.items()}
        addresses |= {name: Address("cc", cc, None) for name, cc in self.setup.ccs.items()}
        unassigned = Control(note=0)
        return {
            name: Control.at(address._replace(channel=was.channel), was.coding)
            for name, address in addresses.items()
            for was in [profile.controls.get(name, unassigned)]
        }


def _check(setup: MidiSetup) -> None:
    for pattern in (setup.input_device, setup.output_device):
        checked_pattern(pattern or "")
    for name, number in [*setup.notes.items(), *setup.ccs.items()]:
        if name not in NAMES or (name in KNOBS and name in setup.notes):
            raise ValueError(f"{name!r} cannot be given that MIDI message; see docs/devices.md.")
        if not 0 <= number <= 127:
            raise ValueError(f"The MIDI number of {name} is {number}. Use 0 to 127.")
    if not 0 <= (setup.sysex_device_id or 0) <= 127:
        raise ValueError(f"midi.sysexDeviceId is {setup.sysex_device_id}. Use 0 to 127.")
