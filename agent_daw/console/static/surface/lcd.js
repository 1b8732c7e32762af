// The very picture that the controller's LCD gets, over its lines as text.

import { $, draw, h } from "../dom.js";

export function lcd({ link, latest }) {
  let shown = null;
  let source = null;
  let fetching = false;

  const paint = ({ display }) =>
    draw(
      $("#lcd"),
      h(
        "figcaption",
        {},
        display.map((line) => h("div", {}, line)),
      ),
      source && h("img", { src: source, alt: "" }),
    );

  // One request at a time, and then the newest revision, however many went by.
  async function refresh() {
    fetching = true;
    while (shown !== latest().lcd) {
      shown = latest().lcd;
      const picture = await link
        .request("/lcd.png")
        .then((reply) => reply.blob())
        .catch(() => null);
      if (source) URL.revokeObjectURL(source);
      source = picture && URL.createObjectURL(picture);
      paint(latest());
    }
    fetching = false;
  }

  link.on("status", () => (shown = null));
  return (state) => {
    paint(state);
    if (!fetching && link.status === "up") refresh();
  };
}
