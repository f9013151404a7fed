// What works without a server too: the theme, tabs, the matrix, the two panes, and keys.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
let chosenInput = 1;

root.classList.add("js");
try {
  root.dataset.theme = localStorage.theme ?? "";
} catch {
  // A browser may deny a file any storage.
}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.theme = root.dataset.theme;
  } catch {
    // As above.
  }
}

function showPanel() {
  const panels = all(".panel");
  const shown = byId(location.hash.slice(1))?.closest(".panel") ?? panels[0];
  for (const panel of panels) {
    panel.classList.toggle("shown", panel === shown);
    byId(`tab-${panel.id}`).ariaCurrent = panel === shown ? "true" : null;
  }
}

function goTo(hash) {
  history.pushState(null, "", hash);
  showPanel();
  const target = byId(hash.slice(1));
  if (target.matches("details")) {
    target.open = true;
    target.scrollIntoView({ block: "nearest" });
    target.querySelector("summary").focus();
  } else if (target.getBoundingClientRect().top < 0) {
    scrollTo(0, 0);
  }
}

function chooseInput(number) {
  const inputs = all(".inspector .input");
  chosenInput = Math.max(1, Math.min(number, inputs.length));
  inputs.forEach((input, index) => input.classList.toggle("shown", index + 1 === chosenInput));
  for (const cell of all(".matrix .chosen")) cell.classList.remove("chosen");
  for (const row of all(".matrix tr:not(.topics)")) row.cells[chosenInput].classList.add("chosen");
  all(".inputs button").forEach((button, index) => {
    button.tabIndex = index + 1 === chosenInput ? 0 : -1;
    button.ariaPressed = index + 1 === chosenInput;
  });
}

function fillPanes() {
  for (const select of all(".pane select")) {
    const variant = all(".variants > article").find((one) => one.dataset.candidate === select.value);
    const pane = select.nextElementSibling;
    if (pane.firstChild?.dataset.candidate !== select.value) pane.replaceChildren(variant.cloneNode(true));
  }
}

function localTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all("time:not([title])")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

// Run again after a part of the page has been replaced.
function arrange() {
  showPanel();
  chooseInput(chosenInput);
  fillPanes();
  localTimes();
}

function moveFocus(step) {
  const rows = all("a.row, .panel.shown summary.step");
  const here = rows.indexOf(document.activeElement);
  rows[here < 0 ? 0 : here + step]?.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  if (event.target.id === "search" && event.key === "ArrowDown") return moveFocus(1), true;
  if (event.target.closest("input:not([type=checkbox]), textarea, select, dialog")) return false;
  const inMatrix = event.target.closest(".matrix");
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  const tab = all(".tabs a")[Number(event.key) - 1];
  if (step && (inMatrix || (isFinite(step) && event.target.matches("body, .tabs a") && byId("input-1")?.checkVisibility()))) {
    chooseInput(chosenInput + step);
    byId(`input-${chosenInput}`).focus();
  } else if (event.key === "/" && byId("search")) {
    byId("search").focus();
  } else if (event.key === "j" || event.key === "k") {
    moveFocus(event.key === "j" ? 1 : -1);
  } else if (tab) {
    goTo(tab.hash);
    tab.focus();
  } else {
    return false;
  }
  return true;
}

addEventListener("keydown", (event) => onKey(event) && event.preventDefault());
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const cell = event.target.closest(".matrix tr:not(.topics) > :not(:first-child)");
  if (event.target.closest("#theme")) switchTheme();
  if (cell) {
    chooseInput(cell.cellIndex);
    byId(`input-${chosenInput}`).focus({ preventScroll: true });
  }
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    link.matches(".skip") ? byId("main").focus() : goTo(link.hash);
  }
});
addEventListener("change", fillPanes);
addEventListener("hashchange", showPanel);
addEventListener("DOMContentLoaded", arrange);
