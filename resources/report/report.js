// Searching and paging. It moves elements that are already there, and never writes markup.
"use strict";
(() => {
  const PAGE = 20;
  const byId = (id) => document.getElementById(id);
  addEventListener("beforeprint", () => document.querySelector(".further")?.toggleAttribute("open", true));
  const list = byId("talks");
  if (!list) return;
  const fields = ["words", "setup", "rule", "turn"].map(byId);
  const [words, setup, rule, turn] = fields;
  const talks = [...list.children, ...byId("later").content.children];
  const texts = new Map();
  let found = talks;
  let shown = PAGE;

  // Without the system prompt, whose words would find every conversation that shares it.
  function textOf(talk) {
    if (!texts.has(talk)) {
      const parts = talk.querySelectorAll(":scope > :not(.system, h4)");
      texts.set(talk, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
    }
    return texts.get(talk);
  }

  function fared({ broke, scored, unscored }) {
    const at = turn.value && String(Number(turn.value));
    if (rule.value === "unscored") return at ? unscored.split(" ").includes(at) : !scored;
    const any = ["", "any", "none"].includes(rule.value);
    const broken = broke.includes((any ? "@" : ` ${rule.value}@`) + (at && `${at} `));
    if (rule.value === "none") return !broken && (at ? scored.split(" ").includes(at) : !!scored);
    return broken || !(rule.value || at);
  }

  function matches(talk, wanted) {
    if (setup.value && talk.dataset.setup !== setup.value) return false;
    return fared(talk.dataset) && wanted.every((word) => textOf(talk).includes(word));
  }

  function show() {
    list.replaceChildren(...found.slice(0, shown));
    byId("more").hidden = shown >= found.length;
    const [part, whole] = [Math.min(shown, found.length), found.length];
    byId("count").textContent = whole
      ? `Showing ${part.toLocaleString("en")} of ${whole.toLocaleString("en")}, the most broken first.`
      : "No conversation in this report matches.";
  }

  function filter() {
    const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
    found = talks.filter((talk) => matches(talk, wanted));
    shown = PAGE;
    show();
  }

  function choose(values) {
    for (const field of fields) field.value = values[field.id] ?? "";
    filter();
  }

  for (const field of fields) field.addEventListener("input", filter);
  byId("clear").addEventListener("click", () => choose({}));
  byId("more").addEventListener("click", () => {
    shown += 5 * PAGE;
    show();
  });
  for (const cell of document.querySelectorAll("a[data-rule]")) {
    cell.addEventListener("click", (event) => {
      event.preventDefault();
      choose(cell.dataset);
      if (found.length) found[0].open = true;
      byId("conversations").scrollIntoView();
      const at = turn.value || found[0]?.dataset.broke.split(` ${rule.value}@`)[1];
      const broke = found[0]?.querySelector(`ul[data-turn="${parseInt(at, 10)}"]`);
      const reply = broke?.previousElementSibling;
      for (const each of [broke, reply?.querySelector("mark") ?? reply]) {
        each?.scrollIntoView({ block: "nearest" });
      }
    });
  }
  for (const each of document.querySelectorAll(".scripted")) each.hidden = false;
  if (talks.length) talks[0].open = true;
  filter();
})();
