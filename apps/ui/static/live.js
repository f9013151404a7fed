// What needs the server: updates, search as you type, model calls on demand, and decisions.
"use strict";

const PAUSE = byId("filters") ? 2000 : 600;
// Each live part as the server last drew it, so that one without news is left alone.
const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
let revision = document.body.dataset.revision;
let read = document.body.dataset.subject;
let latest = 0;
let acting = false;

// The new part takes over what the reader did to the old one.
function replacePart(old, fresh) {
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = old.querySelector(".scroll")?.scrollLeft;
  const states = all("details[id], select[id], input[id]", old);
  old.replaceChildren(...fresh.childNodes);
  for (const before of states) {
    const after = byId(before.id);
    if (after?.matches("details")) {
      if (before.open) after.querySelector(".exchange")?.replaceWith(before.querySelector(".exchange"));
      after.open = before.open;
    } else if (after?.matches("input")) {
      after.checked = before.checked;
    } else if (after && [...after.options].some((option) => option.value === before.value)) {
      after.value = before.value;
    }
  }
  old.querySelector(".scroll")?.scrollTo(scrolled ?? 0, 0);
  const again = focused?.isConnected ? focused : byId(focused?.id) ?? byId(focused?.parentElement?.id)?.firstElementChild;
  if (!again?.matches("[data-action]")) again?.focus({ preventScroll: true });
}

// Nobody may decide on a result that took the place of the one that they read.
function noteSubject(subject) {
  if (subject && read && subject !== read) byId("changed").hidden = false;
  read = subject || read;
}

async function update() {
  const turn = ++latest;
  const reply = await fetch(location.pathname + location.search, { headers: { "X-Revision": revision } }).catch(() => null);
  if (!reply || reply.status === 403) throw new Error("start vouchgraph ui again, and open the address that it prints");
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok) throw new Error(page.getElementById("error")?.textContent ?? reply.statusText);
  if (reply.status === 204 || turn !== latest) return;
  noteSubject(page.body.dataset.subject);
  for (const fresh of all("[data-live]", page)) {
    const html = fresh.innerHTML;
    if (drawn.get(fresh.id) !== html) replacePart(byId(fresh.id), fresh);
    drawn.set(fresh.id, html);
  }
  arrange();
  revision = reply.headers.get("X-Revision");
}

async function refresh() {
  const problem = await update().catch((error) => `This page no longer updates: ${error.message}`);
  show("offline", problem);
}

function show(id, text) {
  if (text && byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

async function watch() {
  const began = performance.now();
  if (!document.hidden && !acting) await refresh();
  // A page that is costly to draw is drawn less often, so that watching does not slow the session.
  setTimeout(watch, byId("offline").hidden ? Math.max(PAUSE, 4 * (performance.now() - began)) : 5000);
}

async function loadCall(details) {
  const place = details.querySelector(".exchange");
  if (!details.open || place.childElementCount) return;
  const reply = await fetch(details.dataset.call).catch(() => null);
  if (reply?.ok) place.innerHTML = await reply.text();
  else place.textContent = "This call could not be loaded.";
}

async function act(action, text, seen) {
  if (acting || !byId("changed").hidden) return false;
  acting = true;
  latest++;
  root.classList.add("acting");
  let problem = "";
  try {
    const body = JSON.stringify({ action, text, revision: seen });
    const reply = await fetch(location.pathname, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    if (!reply.ok) problem = `Not done: ${(await reply.json()).error}`;
  } catch {
    problem = "The server gave no answer. Reload the page to see where the session stands.";
  }
  // What the reader's own decision brings is no surprise.
  if (!problem) read = "";
  await refresh();
  show("problem", problem);
  root.classList.remove("acting");
  acting = false;
  return !problem;
}

function search() {
  const asked = [...new FormData(byId("filters"))].filter(([, value]) => value);
  history.replaceState(null, "", asked.length ? `?${new URLSearchParams(asked)}` : location.pathname);
  refresh();
}

addEventListener("toggle", (event) => event.target.dataset.call && loadCall(event.target), true);
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.action) act(button.dataset.action, button.dataset.text, revision);
  if (button?.dataset.dialog) {
    // A dialog hides the page, so its answer is about the page as it was when the dialog opened.
    const dialog = byId(button.dataset.dialog);
    dialog.dataset.revision = revision;
    if (button.dataset.text) dialog.querySelector("[name=text]").value = button.dataset.text;
    dialog.showModal();
  }
  if (button?.id === "understood") byId("changed").hidden = true;
  if (button && "close" in button.dataset) button.closest("dialog").close();
});
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id === "filters") {
    event.preventDefault();
    search();
  } else if (await act(form.dataset.order, form.elements.text?.value ?? "", form.parentElement.dataset.revision)) {
    form.reset();
  }
});
let typing;
byId("filters")?.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, 120);
});
setTimeout(watch, PAUSE);
