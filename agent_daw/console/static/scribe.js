// The text box. What it holds is a draft; it leaves the box only once it is in the journal.

const PAUSE_MS = 1200;
const MID_SENTENCE_PAUSE_MS = 4000;
const STRIKE_PAUSE_MS = 250;
const MAX_CHARACTERS = 100_000;
const SENTENCE_END = /(?:[!?…。！？]|\D\.)["'”’)]*\s*$/u;

export class Scribe {
  #box;
  #link;
  #say;
  // The bridge journals an id once, so whatever lacks a receipt can safely be sent again.
  #id = crypto.randomUUID();
  #sent = [];
  #receipts = [];
  #composing = false;
  #overdue = false;
  #timer = 0;
  #began = 0;
  #listening = new Set();

  constructor(box, link, say) {
    [this.#box, this.#link, this.#say] = [box, link, say];
    const saved = JSON.parse(sessionStorage.getItem("draft"));
    if (saved?.value) [box.value, this.#id, this.#sent] = [saved.value, saved.id, saved.sent];

    box.addEventListener("beforeinput", () => {
      if (!this.#unsent().trim()) this.#began = performance.now();
    });
    box.addEventListener("input", (event) => this.#typed(event.data?.length === 1));
    box.addEventListener("compositionstart", () => (this.#composing = true));
    box.addEventListener("compositionend", () => {
      this.#composing = false;
      this.#clear();
      this.#overdue ? this.commit() : this.#typed(false);
    });
    box.addEventListener("keydown", (event) => {
      const modified = event.shiftKey || event.altKey || event.ctrlKey;
      // Safari ends a composition before the Enter that ended it, and marks that key with 229.
      if (event.key !== "Enter" || modified || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.commit();
    });
    link.on("status", (status) => status === "up" && this.#resend());
    link.on("receipt", (receipt) => this.#received(receipt));
    link.on("error", ({ id, final }) => final && this.#forget(id));
    link.on("state", (state) => this.#watch(state));
  }

  /** Sends what has been typed as final words. In mid-composition it waits for the end of that. */
  commit() {
    clearTimeout(this.#timer);
    this.#overdue = this.#composing;
    const text = this.#unsent();
    if (this.#composing) return;
    if (!this.#box.value.trim()) this.#box.value = "";
    if (!text.trim() || !this.#send({ id: this.#id, text })) return;
    this.#sent.push({ id: this.#id, text });
    this.#id = crypto.randomUUID();
    this.#save();
  }

  #typed(byKey) {
    clearTimeout(this.#timer);
    const text = this.#unsent();
    this.#save();
    this.#send({ id: this.#id, text, final: false });
    if (this.#composing) return;
    // Dictation arrives in whole words. Single keys may have stopped in the middle of one.
    this.#commitIn(byKey && !SENTENCE_END.test(text.slice(-80)) ? MID_SENTENCE_PAUSE_MS : PAUSE_MS);
  }

  #commitIn(pause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.commit(), pause);
  }

  /**
   * A strike on a controller reaches the page as a hit that listens, and cuts the pause short.
   * Not so for typing that began with the strike, or that carries on through it.
   */
  #watch({ waiting, draft }) {
    const keys = waiting.filter((hit) => hit.phase === "listening").map((hit) => hit.key);
    const struck = keys.some((key) => !this.#listening.has(key));
    this.#listening = new Set(keys);
    if (struck && draft && performance.now() - this.#began > STRIKE_PAUSE_MS) {
      this.#commitIn(STRIKE_PAUSE_MS);
    }
  }

  #send({ text, ...rest }) {
    if (text.length <= MAX_CHARACTERS || [...text].length <= MAX_CHARACTERS) {
      return this.#link.send({ type: "words", text: text.toWellFormed(), ...rest });
    }
    this.#say("The box takes at most 100,000 characters at a time. Cut it into parts.", true);
    return false;
  }

  #resend() {
    for (const words of this.#sent) this.#send(words);
    this.commit();
  }

  #received({ id, text, reason }) {
    const words = this.#forget(id) ?? (id === this.#id ? { text } : null);
    if (id === this.#id) this.#id = crypto.randomUUID();
    if (words) this.#receipts.push(words);
    if (reason === "muted") this.#say("Muted: those words were not kept.", true);
    if (!this.#composing) this.#clear();
  }

  #forget(id) {
    const words = this.#sent.find((sent) => sent.id === id);
    this.#sent = this.#sent.filter((sent) => sent !== words);
    return words;
  }

  #clear() {
    for (const { text } of this.#receipts.splice(0)) {
      const start = this.#box.value.indexOf(text);
      if (start >= 0) this.#box.setRangeText("", start, start + text.length, "preserve");
    }
    this.#save();
  }

  #unsent() {
    const gone = [...this.#receipts, ...this.#sent];
    return gone.reduce((rest, { text }) => rest.replace(text, ""), this.#box.value);
  }

  #save() {
    const { value } = this.#box;
    if (!value || value.length > 2 * MAX_CHARACTERS) sessionStorage.removeItem("draft");
    else sessionStorage.setItem("draft", JSON.stringify({ value, id: this.#id, sent: this.#sent }));
  }
}
