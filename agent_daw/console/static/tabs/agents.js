// Every agent, with the selected one in full.

import { draw, h, keepInSight, onChange } from "../dom.js";
import { badge, copyButton, empty } from "../parts.js";

export default {
  title: "Agents",
  bank: 7,
  count: (state) => state.agents.length,
  mount(pane, { say }) {
    const queued = (text) =>
      h(
        "div.queued",
        {},
        h("span.caption", {}, "queued"),
        h("p", { dir: "auto" }, text),
        copyButton(text, "the instruction", say),
      );
    const card = (agent) =>
      h(
        "li.card",
        { "aria-current": agent.selected },
        h(
          "div.top",
          {},
          h("strong", { dir: "auto" }, agent.name),
          agent.selected && h("span.chip", {}, "selected"),
          badge(agent.status),
        ),
        h("p.doing", { dir: "auto" }, agent.doing),
        h("pre", { hidden: !(agent.selected && agent.detail) }, agent.selected && agent.detail),
        agent.queued.map(queued),
      );
    const none = empty(
      "No agents yet",
      "Run ",
      h("code", {}, "agent-daw connect claude"),
      " (or codex), or name agents to launch in your config. Each gets a pad in bank 7.",
    );
    const showSelected = onChange(keepInSight(pane, "[aria-current=true]"));
    const paint = onChange((agents) => {
      draw(pane, agents.length ? h("ul.cards", {}, agents.map(card)) : none);
      showSelected(agents.find((agent) => agent.selected)?.id);
    });
    return (state) => paint(state.agents);
  },
};
