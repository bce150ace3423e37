// What every page does: selecting rows, and saying what the server is busy with.

const activity = document.querySelector("#activity");
let isWatching = false;
let isLeaving = false;

/** Shows the server's progress for as long as it has work in hand. */
export async function watchActivity() {
  if (isWatching) return;
  isWatching = true;
  try {
    for (let unfinished = 1; unfinished || isLeaving; ) {
      await new Promise((resolve) => setTimeout(resolve, 700));
      const state = await (await fetch(activity.dataset.url)).json();
      activity.textContent = state.sentence;
      unfinished = state.unfinished;
      document.dispatchEvent(new CustomEvent("activity", { detail: state }));
    }
  } catch {
    if (!isLeaving) activity.textContent = "The server does not answer. Start parakh browse again.";
  }
  isWatching = false;
}

if (activity.textContent) watchActivity();
addEventListener("beforeunload", () => {
  isLeaving = true;
  watchActivity();
});
addEventListener("pageshow", () => (isLeaving = false));

const boxes = [...document.querySelectorAll(".row .choice input")];
const wholePage = document.querySelector("#select-page");
const allMatches = document.querySelector("[name=all]");
let lastClicked;

function showSelection() {
  const count = boxes.filter((box) => box.checked).length;
  if (allMatches && count < boxes.length) allMatches.checked = false;
  if (wholePage) Object.assign(wholePage, { checked: count === boxes.length, indeterminate: count % boxes.length > 0 });
  document.querySelector("#selected").textContent = `${allMatches?.checked ? allMatches.dataset.total : count} selected`;
}

function select(some, isChecked) {
  for (const box of some) box.checked = isChecked;
  showSelection();
}

for (const [place, box] of boxes.entries()) {
  box.addEventListener("click", (event) => {
    const from = event.shiftKey ? (lastClicked ?? place) : place;
    select(boxes.slice(Math.min(from, place), Math.max(from, place) + 1), box.checked);
    lastClicked = place;
  });
}
wholePage?.addEventListener("change", () => select(boxes, wholePage.checked));
allMatches?.addEventListener("change", () => select(boxes, true));
if (boxes.length) addEventListener("pageshow", showSelection);

document.addEventListener("keydown", (event) => {
  const button = event.target.matches("input") && event.target.closest(".setter")?.querySelector("button");
  if (event.key === "Enter" && button) {
    // A browser would press the form's first button, which is "Fake".
    event.preventDefault();
    button.click();
  } else if (event.key === "Enter" && event.target.matches("[type=checkbox]")) {
    event.preventDefault();
  } else if (event.key === "/" && !event.target.matches("input:not([type=checkbox])")) {
    event.preventDefault();
    document.querySelector("[name=q]").select();
  }
});

const filters = document.querySelector(".filters");
const narrow = matchMedia("(max-width: 50rem)");
if (filters) {
  filters.open = !narrow.matches;
  narrow.addEventListener("change", () => (filters.open = !narrow.matches));
}
