// The list of conversations. It moves elements that are already there, and never writes markup.
const PAGE = 20;
const FIELDS = ["words", "setup", "outcome", "rule", "turn"];
const list = byId("talks");
const talks = list ? [...list.children, ...byId("later").content.children] : [];
const picks = [...(byId("picks")?.content.children ?? [])];
const checksOf = new WeakMap();
let found = [];
let asked = {};

const many = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function exchanges(talk) {
  if (!checksOf.has(talk)) {
    const read = (node) => {
      const rules = (name) => node.dataset[name]?.split(" ") ?? [];
      const [broke, kept, unchecked] = ["broke", "kept", "unchecked"].map(rules);
      return { node, turn: Number(node.dataset.turn), broke, kept, unchecked };
    };
    checksOf.set(talk, [...talk.querySelectorAll(".exchange")].map(read));
  }
  return checksOf.get(talk);
}

// The turn to open a conversation at: 0 for all of it, and null if it does not match.
function turnFor(talk, { setup, outcome, rule, turn, terms, picked }) {
  if (setup && talk.dataset.setup !== setup) return null;
  if (picked && !picked.has(talk.dataset.number)) return null;
  const every = exchanges(talk);
  if (!terms.every((term) => every.some(({ node }) => said(node).includes(term)))) return null;
  const within = every.filter((each) => !turn || each.turn === Number(turn));
  const first = (fate) => within.find((each) => (rule ? each[fate].includes(rule) : each[fate].length))?.turn;
  const [broke, unchecked, kept] = ["broke", "unchecked", "kept"].map(first);
  const fits = {
    broke,
    unchecked,
    kept: kept && !broke && !unchecked,
    "": rule ? broke || unchecked || kept : within.length,
  };
  if (!fits[outcome]) return null;
  if (turn) return Number(turn);
  if (picked && !rule && !outcome) return picked.get(talk.dataset.number);
  if (outcome === "unchecked") return unchecked;
  if (outcome === "broke" || (rule && broke)) return broke;
  if (!terms.length) return broke ?? (rule ? (unchecked ?? kept) : 0);
  const hits = every.map(({ node }) => terms.filter((term) => said(node).includes(term)).length);
  return every[hits.indexOf(Math.max(...hits))].turn;
}

function fold(hidden, which) {
  const button = document.createElement("button");
  button.className = "fold";
  button.textContent = many(new Set(hidden.map((each) => each.turn)).size, `${which} turn`);
  for (const { node } of hidden) node.hidden = true;
  hidden[0].node.before(button);
  button.addEventListener("click", () => {
    for (const { node } of hidden) node.hidden = false;
    hidden[0].node.tabIndex = -1;
    hidden[0].node.focus({ preventScroll: true });
    button.remove();
    highlight(list, asked.terms);
  });
}

function present({ talk, turn }, at) {
  for (const button of talk.querySelectorAll(".fold")) button.remove();
  const every = exchanges(talk);
  for (const { node } of every) node.hidden = false;
  const [earlier, later] = [-1, 1].map((side) => every.filter((each) => turn && Math.sign(each.turn - turn) === side));
  if (earlier.length) fold(earlier, "earlier");
  if (later.length) fold(later, "later");
  const { outcome, rule, terms, picked } = asked;
  talk.open = at === 0 || Boolean(turn && (outcome || rule || asked.turn || terms.length || picked));
  list.append(talk);
}

function conditions() {
  const chosen = (id) => byId(id).selectedOptions[0].textContent;
  const rule = asked.rule ? `“${chosen("rule")}”` : "";
  const outcomes = {
    broke: `broke ${rule || "a rule"}`,
    kept: `kept ${rule || "every rule"}`,
    unchecked: `no verdict on ${rule || "a rule"}`,
    "": rule && `${rule} came up`,
  };
  return [
    picks[asked.pick]?.textContent,
    asked.setup && chosen("setup"),
    outcomes[asked.outcome],
    asked.turn && `at turn ${asked.turn}`,
    asked.terms.length && `saying ${asked.terms.map((term) => `“${term}”`).join(" and ")}`,
  ].filter(Boolean).join(" · ");
}

function showUpTo(count) {
  const from = list.children.length;
  found.slice(from, count).forEach((each, at) => present(each, from + at));
  highlight(list, asked.terms);
  const [filtered, all] = [conditions(), many(talks.length, "conversation")];
  const more = found.length > count;
  let status = filtered
    ? `Filtered to ${found.length.toLocaleString("en")} of ${all}: ${filtered}.`
    : `${all}, the most broken first.`;
  if (more) status += ` The first ${count.toLocaleString("en")} are shown.`;
  if (asked.outcome === "broke" || asked.outcome === "kept") {
    const listed = new Set(found.map((each) => each.talk));
    const without = (talk, outcome) => turnFor(talk, { ...asked, outcome }) === null;
    const unknown = talks.filter((talk) => !listed.has(talk) && !without(talk, "unchecked") && without(talk, "broke"));
    if (unknown.length) status += ` Left out for lack of a verdict: ${unknown.length.toLocaleString("en")}.`;
  }
  byId("count").textContent = status;
  byId("filtered").hidden = !filtered;
  byId("filtered").firstElementChild.textContent = status;
  byId("clear").hidden = !filtered;
  byId("more").hidden = !more;
}

// The fields are set from the query and then read back, so the list can never disagree with them.
function showQuery(query, count = PAGE) {
  const given = new URLSearchParams(query);
  for (const id of FIELDS) {
    const [field, value] = [byId(id), given.get(id) ?? ""];
    if (field.value !== value) field.value = value;
    if (field.selectedIndex < 0) field.value = "";
  }
  asked = Object.fromEntries(FIELDS.map((id) => [id, byId(id).value]));
  asked.terms = termsOf(asked.words);
  if (/^\d+$/.test(given.get("pick")) && picks[given.get("pick")]) {
    asked.pick = given.get("pick");
    const pairs = picks[asked.pick].dataset.turns.split(" ").map((pair) => pair.split(":"));
    asked.picked = new Map(pairs.map(([number, turn]) => [number, Number(turn)]));
  }
  found = talks.map((talk) => ({ talk, turn: turnFor(talk, asked) })).filter((each) => each.turn !== null);
  hideTip();
  list.replaceChildren();
  showUpTo(count);
}

function queryOfFields() {
  const pairs = [["pick", asked.pick], ...FIELDS.map((id) => [id, byId(id).value])];
  return String(new URLSearchParams(pairs.filter(([, value]) => value)));
}

function scrollToResults() {
  byId("conversations").scrollIntoView();
  byId("count").focus({ preventScroll: true });
  const shown = [...list.querySelectorAll(".talk:first-child .exchange:not([hidden]) mark")];
  const mark = shown.find((each) => !asked.rule || each.dataset.rules.split(" ").includes(asked.rule));
  const verdicts = asked.outcome && list.querySelector(".talk:first-child .exchange:not([hidden]) li");
  (mark || verdicts || null)?.scrollIntoView({ block: "nearest" });
}
