// Paper cannot be unfolded, and page one must stay one page.
// In pixels, inside the margins: the width of A4 and the height of US Letter, less a little.
const SHEET = { width: 680, height: 910 };
const SMALLEST = 0.6;
let unfolded = [];

addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.printed:not([open])")];
  for (const each of unfolded) each.open = true;
  const answer = byId("answer");
  answer.classList.add("paper");
  let zoom = 1;
  for (; zoom > SMALLEST; zoom -= 0.02) {
    answer.style.width = `${SHEET.width / zoom}px`;
    if (answer.offsetHeight * zoom <= SHEET.height) break;
  }
  answer.style.cssText = `zoom: ${zoom}`;
});

addEventListener("afterprint", () => {
  for (const each of unfolded) each.open = false;
  byId("answer").classList.remove("paper");
  byId("answer").style.cssText = "";
});
