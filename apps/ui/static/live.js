// What needs the server: updates, search as you type, model calls on demand, and decisions.
"use strict";

const PAUSE = byId("filters") ? 2000 : 600;
// Each live part as the server last drew it, so that one without news is left alone.
const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
let revision = document.body.dataset.revision;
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
  again?.focus({ preventScroll: true });
}

async function refresh() {
  const turn = ++latest;
  const reply = await fetch(location.pathname + location.search, { headers: { "X-Revision": revision } });
  if (reply.status === 403) throw new Error("the server was started again");
  const html = await reply.text();
  if (reply.status !== 200 || turn !== latest) return;
  revision = reply.headers.get("X-Revision");
  for (const fresh of all("[data-live]", new DOMParser().parseFromString(html, "text/html"))) {
    if (drawn.get(fresh.id) !== fresh.innerHTML) {
      drawn.set(fresh.id, fresh.innerHTML);
      replacePart(byId(fresh.id), fresh);
    }
  }
  arrange();
}

async function watch() {
  const began = performance.now();
  try {
    if (!document.hidden) await refresh();
    byId("offline").hidden = true;
  } catch {
    byId("offline").hidden = false;
  }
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
  if (acting) return false;
  acting = true;
  root.classList.add("acting");
  let problem = "";
  try {
    const body = JSON.stringify({ action, text, revision: seen });
    const reply = await fetch(location.pathname, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    if (!reply.ok) problem = `Not done: ${(await reply.json()).error}`;
    await refresh();
  } catch {
    problem ||= "The server gave no answer. Reload the page to see where the session stands.";
  }
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
  root.classList.remove("acting");
  acting = false;
  return !problem;
}

function search() {
  const asked = [...new FormData(byId("filters"))].filter(([, value]) => value);
  history.replaceState(null, "", asked.length ? `?${new URLSearchParams(asked)}` : location.pathname);
  refresh().catch(() => (byId("offline").hidden = false));
}

addEventListener("toggle", (event) => event.target.dataset.call && loadCall(event.target), true);
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.action) act(button.dataset.action, button.dataset.text, revision);
  if (button?.dataset.dialog) {
    // A dialog hides the page, so its answer is about the page as it was when the dialog opened.
    byId(button.dataset.dialog).dataset.revision = revision;
    byId(button.dataset.dialog).showModal();
  }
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
