// Keys, settling in place, the preview, and noticing changes. Every form also works without this.
const SECONDS_BETWEEN_CHECKS = 3;
const MILLISECONDS_BEFORE_A_PREVIEW = 250;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const openItems = () => all("[data-item]:not(.settled, [aria-busy])");
let queue = Promise.resolve(); // writes go one at a time, in the order of the keys
let lastUndoButton = null;
let hasTyped = Boolean(document.querySelector("[data-unsaved]"));
let isLeaving = false;

function request(address, body) {
  return fetch(address, { method: body ? "POST" : "GET", body, headers: { "X-In-Place": "yes" } });
}

function fromHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

// Keys. A control with `data-key` belongs to the inbox's item around it, or else to the page.

function focusItem(item) {
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "start" });
}

function step(from, direction) {
  const items = all("[data-item]");
  const beyond = direction > 0 ? items.slice(items.indexOf(from) + 1) : items.slice(0, Math.max(0, items.indexOf(from))).reverse();
  const next = beyond.find((item) => openItems().includes(item));
  if (next) focusItem(next);
  return next;
}

function controlFor(key, item) {
  if (key === "u" && lastUndoButton) return lastUndoButton;
  const controls = all("[data-key]").filter((control) => control.dataset.key === key);
  return controls.find((control) => [item, null].includes(control.closest("[data-item]")));
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  if (isTyping && event.key === "Escape") (event.target.closest("[data-item]") ?? document.querySelector("main")).focus();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;

  const item = event.target.closest("[data-item]");
  if (event.key === "j" || event.key === "k") return step(item, event.key === "j" ? 1 : -1);
  const control = controlFor(event.key, item);
  if (!control || event.repeat) return; // a key that is held down would approve what nobody has read
  event.preventDefault();
  if (control.matches("input[type=search], textarea")) control.focus();
  else control.click();
});

// Settling in place. The focus moves on at once, so that nobody waits for the commit.

async function settle(form, body, box) {
  let answer, html;
  try {
    answer = await request(form.getAttribute("action"), body);
    html = await answer.text();
  } catch {
    document.getElementById("stopped").hidden = false;
  }
  box.removeAttribute("aria-busy");
  if (answer?.ok) showAsSettled(form, box, fromHtml(html));
  else if (answer) showRefusal(box, html);
}

function showAsSettled(form, box, result) {
  document.body.dataset.state = result.dataset.state;
  for (const [name, count] of Object.entries(JSON.parse(result.dataset.counts))) {
    all(`[data-count=${name}]`).forEach((badge) => (badge.textContent = count));
  }
  all("[data-this-page]", result).forEach((field) => (field.value = location.pathname + location.search));
  lastUndoButton = result.querySelector("button");
  if (!box.matches("[data-item]")) {
    form.replaceWith(result);
    return lastUndoButton?.focus();
  }
  const current = document.activeElement.closest("[data-item]");
  const top = current?.getBoundingClientRect().top;
  box.replaceChildren(box.querySelector("h2"), result);
  box.classList.add("settled");
  if (current && current !== box) scrollBy(0, current.getBoundingClientRect().top - top);
  all(".tabs [aria-current] [data-load]").forEach(load);
  if (!document.querySelector("[data-item]:not(.settled)")) {
    document.getElementById("all-settled").hidden = false;
    document.querySelector("#all-settled a").focus();
  }
}

function showRefusal(box, html) {
  const refusal = fromHtml(html);
  if (!refusal?.matches(".refusal")) return (document.getElementById("stopped").hidden = false);
  document.getElementById("refusal")?.remove();
  box.firstElementChild.after(refusal);
  // The focus leaves the items, so that the next key cannot act on one that is now out of sight.
  document.querySelector("main").focus({ preventScroll: true });
  refusal.scrollIntoView({ block: "center" });
}

// To leave the page would drop the writes that still wait, so a link or a form waits for them.
function afterTheQueue(event, leave) {
  if (!document.querySelector("[aria-busy]")) return false;
  event.preventDefault();
  queue.then(leave);
  return true;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link && !event.ctrlKey && !event.metaKey) afterTheQueue(event, () => location.assign(link.href));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-in-place]") && afterTheQueue(event, () => form.requestSubmit(event.submitter))) return;
  if (!form.matches("[data-in-place]")) return (isLeaving = true);
  event.preventDefault();
  const box = form.closest("[data-item], [data-row]");
  if (box.hasAttribute("aria-busy")) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  box.setAttribute("aria-busy", "true");
  lastUndoButton = null;
  if (box.matches("[data-item]") && !step(box, 1)) box.focus({ preventScroll: true });
  queue = queue.then(() => settle(form, body, box));
});

// The editor.

let previewTimer;
document.addEventListener("input", (event) => {
  if (event.target.form?.method === "post" && event.target.type !== "checkbox") hasTyped = true;
  const editor = event.target.closest("[data-editor]");
  if (!editor) return;
  clearTimeout(previewTimer);
  previewTimer = setTimeout(async () => {
    const timer = previewTimer;
    const answer = await request("/preview", new URLSearchParams(new FormData(editor)));
    const html = await answer.text();
    if (answer.ok && timer === previewTimer) document.getElementById("preview").innerHTML = html;
  }, MILLISECONDS_BEFORE_A_PREVIEW);
});

addEventListener("beforeunload", (event) => {
  const isWriting = document.querySelector("[aria-busy]");
  if (isWriting || (hasTyped && !isLeaving && document.querySelector("textarea[name=body]"))) event.preventDefault();
});

// Slow pieces of a page, and changes that were made elsewhere.

async function load(place) {
  place.innerHTML = await (await request(place.dataset.load)).text();
}

async function checkForChanges() {
  if (document.hidden || isLeaving || document.querySelector("[aria-busy]")) return;
  const known = document.body.dataset.state;
  const answer = await request("/state").catch(() => null);
  document.getElementById("stopped").hidden = Boolean(answer?.ok);
  if (!answer?.ok || (await answer.text()) === known) return;
  if (known !== document.body.dataset.state || document.querySelector("[aria-busy]")) return; // our own write
  const isInUse = hasTyped || document.activeElement.matches("input, select, textarea");
  if ("reloadsItself" in document.body.dataset && !isInUse) location.replace(location.href.split("#")[0]);
  else document.getElementById("changed").hidden = false;
}

all("[data-load]").forEach(load);
setInterval(checkForChanges, SECONDS_BETWEEN_CHECKS * 1000);
document.addEventListener("visibilitychange", checkForChanges);
addEventListener("pageshow", (event) => event.persisted && location.reload());
if (!location.hash) openItems()[0]?.focus({ preventScroll: true });
