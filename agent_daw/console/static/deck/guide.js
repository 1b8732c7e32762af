// The next thing to do, and the latest message.

import { $, draw, h } from "../dom.js";
import { sign } from "../parts.js";

const OFFLINE = {
  text: "The bridge is not answering. Start `agent-daw` again, and this page reconnects.",
};
const OFFLINE_NOTE = { text: "What you type meanwhile stays in the box." };

export function guide({ link, notice }) {
  return (state) => {
    const offline = link.status !== "up";
    const next = offline ? OFFLINE : (state.next ?? { text: "Say something, then strike a pad." });
    const message = offline ? OFFLINE_NOTE : (notice() ?? state.message);
    const cell = (_, index) => {
      const pad = 13 - 4 * Math.floor(index / 4) + (index % 4);
      return h("i", { "data-on": pad === next.pad });
    };
    draw(
      $("#guide"),
      h("div.map", { "aria-hidden": true }, Array.from({ length: 16 }, cell)),
      h(
        "div",
        {},
        h(
          "p.next",
          {},
          next.text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part)),
        ),
        message &&
          h(
            "p.message",
            { "data-error": message.error },
            message.error && sign("failed"),
            message.text,
          ),
      ),
    );
  };
}
