// The instrument's buttons, wherever on the page they stand.

import { $, draw, h } from "../dom.js";
import { keyOf, MODIFIER } from "../keys.js";
import { icon } from "../parts.js";
import { holdable } from "./touch.js";

/** Name: label, what it does, and the mode that it shows. */
export const BUTTONS = {
  play: ["Play", "Start the clock: hits then land on the grid"],
  stop: ["Stop", "Stop the clock and park waiting hits; again to cancel them"],
  record: ["Record", "Record a take", "record"],
  overdub: ["Overdub", "Add hits to a take", "overdub"],
  tap: ["Tap", "Tap the tempo"],
  shift: ["Shift", "Hold, or tap to latch, for a control's second action", "shift"],
  main: ["Main", "Back to bank 1; with Shift, the session pads"],
  undo: ["Undo", "Cancel a waiting hit, restore erased words or retract a thought"],
  erase: ["Erase", "Clear the passage; hold with the encoder to choose sentences", "erase"],
  note_repeat: ["Repeat", "Note Repeat: held pads loop on the clock", "noteRepeat"],
  full_level: ["Full Level", "Every hit at full velocity", "fullLevel"],
  sixteen_level: ["16 Level", "Spread the last pad over sixteen velocities", "sixteenLevel"],
  mute: ["Mute", "Discard speech before it is journalled", "mute"],
  inbox: ["Inbox", "Bring up the oldest request"],
  bank_prev: ["Previous bank", "With Shift, bank 1"],
  bank_next: ["Next bank", "With Shift, bank 7"],
  encoder_push: ["Push", "Select or confirm; with Shift, go back or decline"],
};

export const hintOf = (control, text) =>
  `${text.replace(/\.$/, "")} · ${MODIFIER}+${keyOf(control)}`;

export function button(name, state, hands, ...face) {
  const [label, does, mode] = BUTTONS[name];
  const on = mode ? state.modes[mode] : name === "play" ? state.running : null;
  // Tap's lamp is a metronome, and the page has its own.
  const lamp = name === "tap" ? null : state.lamps[name];
  const tapLatches = () => {
    const before = hands.played;
    return { end: () => hands.played === before && hands.toggleLatch(name) };
  };
  return h(
    "button.key",
    {
      "data-button": name,
      "data-lamp": on && lamp !== "alert" ? "on" : lamp,
      "data-down": hands.holds(name),
      "data-next": state.next?.button === name,
      "data-hint": keyOf(name) ? hintOf(name, `${label}: ${does}`) : `${label}: ${does}`,
      "aria-label": label,
      "aria-pressed": on,
      ...holdable(hands, name, name === "shift" ? tapLatches : undefined),
    },
    face.length ? face : label,
  );
}

export function modes({ hands }) {
  const latch = () =>
    h(
      "button.key.latch",
      {
        "aria-label": "Latch Erase",
        "aria-pressed": hands.latched("erase"),
        "data-hint": "Keep Erase down, for the encoder or the next pad",
        onclick: () => hands.toggleLatch("erase"),
      },
      icon("latch"),
    );
  return (state) => {
    const keys = (...names) => names.map((name) => button(name, state, hands));
    draw(
      $("#modes"),
      keys("shift", "main", "undo"),
      h("div.joined", {}, keys("erase"), latch()),
      keys("note_repeat", "full_level", "sixteen_level"),
    );
  };
}

export function banks({ hands }) {
  return (state) => {
    const tab = (name, index) => {
      const key = `bank_${"abcd"[index % 4]}`;
      return h(
        "button.bank",
        {
          "aria-pressed": state.bank === index + 1,
          "aria-label": `Bank ${index + 1}: ${name}`,
          "data-hint": `Bank ${index + 1}: ${name}`,
          "data-next": index < 4 && state.next?.button === key,
          onclick: () => hands.tapWith(index > 3, key),
        },
        h("b", {}, index + 1),
        h("span", {}, name),
      );
    };
    draw(
      $("#banks"),
      button("bank_prev", state, hands, icon("left")),
      h("div.bank-tabs", {}, state.banks.map(tab)),
      button("bank_next", state, hands, icon("right")),
    );
  };
}
