// Each choice of conversations is a step in the browser's history, so Back and Forward work.
if (list) {
  const PREFIX = "#conversations?";
  const links = [...document.querySelectorAll("a[data-find]")];
  let query = null;
  let typingIn = null;

  const stamp = (more) => history.replaceState({ ...history.state, query, shown: list.children.length, ...more }, "");

  const go = (wanted, { replace = false } = {}) => {
    const before = query;
    showQuery(wanted);
    query = queryOfFields();
    const step = replace || (query === before && location.hash === PREFIX + query) ? "replaceState" : "pushState";
    history[step]({ query }, "", PREFIX + query);
  };

  // A step with no state is new: a link to a section keeps the filters, and an address brings its own.
  const arrive = () => {
    const { state } = history;
    const addressed = !state && location.hash.startsWith(PREFIX);
    const wanted = state?.query ?? (addressed ? location.hash.slice(PREFIX.length) : (query ?? ""));
    if (wanted !== query || wanted !== queryOfFields()) showQuery(wanted, Math.max(state?.shown ?? 0, PAGE));
    query = queryOfFields();
    typingIn = null;
    stamp();
    if (addressed) scrollToResults();
    else links[state?.left]?.focus({ preventScroll: true });
  };

  links.forEach((link, left) =>
    link.addEventListener("click", (event) => {
      event.preventDefault();
      typingIn = null;
      stamp({ left });
      go(link.dataset.find);
      scrollToResults();
    }),
  );
  for (const field of FIELDS.map(byId)) {
    field.addEventListener("input", () => {
      // A word is one step, however many keys it took.
      go(queryOfFields(), { replace: typingIn === field });
      typingIn = field.tagName === "INPUT" ? field : null;
    });
  }
  byId("clear").addEventListener("click", () => {
    typingIn = null;
    go("");
    byId("count").focus({ preventScroll: true });
  });
  byId("more").addEventListener("click", () => {
    const count = list.children.length;
    showUpTo(count + 5 * PAGE);
    list.children[count].firstElementChild.focus({ preventScroll: true });
    stamp();
  });
  for (const each of document.querySelectorAll(".scripted")) each.hidden = false;
  addEventListener("popstate", arrive);
  addEventListener("pageshow", arrive);
  arrive();
}
