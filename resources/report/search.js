// Finding words in what was said, however their quotes, dashes, accents and capitals were typed.
const saidIn = new WeakMap();

function plain(text) {
  return text
    .replace(/[‘’‚‛ʼ′´`]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u00ad\u200b]/g, "")
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/ς/g, "σ")
    .replace(/\s+/g, " ");
}

// Words in quotes are one term.
function termsOf(typed) {
  const terms = [...plain(typed).matchAll(/"([^"]*)"?|\S+/g)];
  return terms.map(([whole, quoted]) => (quoted ?? whole).trim()).filter(Boolean);
}

function said(exchange) {
  if (!saidIn.has(exchange)) {
    const parts = [...exchange.querySelectorAll(".said")];
    saidIn.set(exchange, parts.map((part) => plain(part.textContent)).join("\n"));
  }
  return saidIn.get(exchange);
}

function* rangesIn(part, terms) {
  const places = [];
  let text = "";
  const nodes = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    let at = 0;
    for (const letter of nodes.currentNode.data) {
      const folded = letter < "\x7f" && letter > " " && letter !== "`" ? letter.toLowerCase() : plain(letter);
      const place = [nodes.currentNode, at, (at += letter.length)];
      if (folded === " " && places.at(-1)?.blank) continue;
      place.blank = folded === " ";
      text += folded;
      while (places.length < text.length) places.push(place);
    }
  }
  for (const term of terms) {
    for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
      const [first, last, range] = [places[at], places[at + term.length - 1], new Range()];
      range.setStart(first[0], first[1]);
      range.setEnd(last[0], last[2]);
      yield range;
    }
  }
}

function highlight(list, terms) {
  if (!window.Highlight) return;
  const found = new Highlight();
  for (const part of terms.length ? list.querySelectorAll(".exchange:not([hidden]) .said") : []) {
    for (const range of rangesIn(part, terms)) found.add(range);
  }
  CSS.highlights.set("found", found);
}
