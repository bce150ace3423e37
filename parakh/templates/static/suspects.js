// Going through the suspect labels by keyboard.

import { watchActivity } from "./browse.js";

const list = document.querySelector("#suspects");
const rows = [...list.querySelectorAll(".row")];
const more = document.querySelector("[rel=next]");
const DECISIONS = { f: "fake", r: "real", d: "drop" };
const OUTCOMES = { fake: "Labelled fake", real: "Labelled real", drop: "Dropped" };
const decided = [];
let current;
// One request at a time, so that an undo never overtakes its decision.
let sending = Promise.resolve();

function goTo(row) {
  if (!row) return;
  current?.classList.remove("current");
  current = row;
  row.classList.add("current");
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function show(row, sentence, isDecided) {
  row.querySelector("output").textContent = sentence;
  row.querySelector("[value=undo]").hidden = !isDecided;
  if (isDecided) decided.push(row);
  else if (decided.includes(row)) decided.splice(decided.indexOf(row), 1);
  row.classList.toggle("decided", isDecided);
}

function send(row, request) {
  sending = sending.then(request).then(() => void watchActivity(), () => show(row, "The server did not take this.", false));
}

function decide(row, action) {
  if (decided.includes(row)) undo(row);
  show(row, OUTCOMES[action], true);
  goTo(rows[rows.indexOf(row) + 1] ?? row);
  send(row, async () => {
    const body = new URLSearchParams({ id: row.dataset.id, action });
    row.dataset.undo = (await (await fetch(list.dataset.url, { method: "POST", body })).json()).undo;
  });
}

function undo(row) {
  if (!row) return;
  show(row, "", false);
  goTo(row);
  send(row, () => fetch(row.dataset.undo, { method: "POST", redirect: "manual" }));
}

list.addEventListener("click", (event) => {
  const row = event.target.closest(".row");
  if (event.target.value === "undo") undo(row);
  else if (event.target.value in OUTCOMES) decide(row, event.target.value);
  else if (!event.target.closest("a")) goTo(row);
});

document.addEventListener("keydown", (event) => {
  if (!current || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  // With an Indic layout, a key is known by its place.
  const key = /^[ -~]+$/.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  const place = rows.indexOf(current);
  if (key in DECISIONS && !event.repeat) decide(current, DECISIONS[key]);
  else if (key === "u" && !event.repeat) undo(decided.includes(current) ? current : decided.at(-1));
  else if (key === "j" && place === rows.length - 1) more?.click();
  else if (key === "j" || key === "k") goTo(rows[place + (key === "j" ? 1 : -1)]);
  else if (key === "enter" && event.target === current) open(current.querySelector(".open").href);
});

// Those that were decided have left the list, so the next page begins after the ones that were skipped.
more?.addEventListener("click", (event) => {
  event.preventDefault();
  const address = new URL(more.href);
  address.searchParams.set("start", Number(more.dataset.start) + rows.length - decided.length);
  sending.then(() => location.assign(address));
});

document.addEventListener("activity", ({ detail: { failures } }) => {
  for (const row of decided.filter((row) => row.dataset.undo in failures)) show(row, failures[row.dataset.undo], false);
});

goTo(rows[0]);
