// One tip, for a marked word or a figure under the pointer, a finger or the keyboard's focus.
"use strict";
const byId = (id) => document.getElementById(id);
const tip = byId("tip");
let tipped = null;

function hideTip() {
  tipped?.removeAttribute("aria-describedby");
  tipped = null;
  tip.hidden = true;
}

function showTip(event) {
  const owner = event.target.closest?.("[title], [data-tip]");
  hideTip();
  // A link has led elsewhere by now.
  if (!owner || (event.type === "click" && event.target.closest("a"))) return;
  if (owner.title) {
    // The browser would show the title as well, and only to a mouse.
    owner.dataset.tip = owner.title;
    owner.removeAttribute("title");
  }
  if (!owner.dataset.tip) return;
  tipped = owner;
  owner.setAttribute("aria-describedby", "tip");
  tip.textContent = owner.dataset.tip;
  tip.style.left = "0";
  tip.hidden = false;
  const [box] = owner.getClientRects();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const furthest = document.documentElement.clientWidth - width - 8;
  const left = Math.max(8, Math.min(box.left + box.width / 2 - width / 2, furthest));
  const fitsAbove = box.top - height - 6 > document.querySelector("nav").offsetHeight;
  tip.style.left = `${left + scrollX}px`;
  tip.style.top = `${(fitsAbove ? box.top - height - 6 : box.bottom + 6) + scrollY}px`;
}

addEventListener("pointerover", (event) => event.pointerType === "mouse" && showTip(event));
addEventListener("focusin", (event) => event.target.matches(":focus-visible") && showTip(event));
addEventListener("click", showTip);
addEventListener("focusout", hideTip);
addEventListener("resize", hideTip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
