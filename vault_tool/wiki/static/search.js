// NOTES holds [id, title, project, summary, words]. Every word of a query has to occur.
const box = document.getElementById("q");
const results = document.getElementById("results");
const titles = NOTES.map((note) => note[1].toLowerCase());
const SHOWN = 50;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function search() {
  const started = performance.now();
  const words = box.value.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) || [];
  const found = [];
  NOTES.forEach((note, n) => {
    if (words.length && words.every((word) => titles[n].includes(word) || note[4].includes(word))) {
      const summary = note[3].toLowerCase();
      const points = words.reduce((sum, w) => sum + 2 * titles[n].includes(w) + summary.includes(w), 0);
      found.push([points, note]);
    }
  });
  found.sort((a, b) => b[0] - a[0]);
  results.replaceChildren(
    ...found.slice(0, SHOWN).map(([, [id, title, project, summary]]) => {
      const item = element("li", "");
      const link = Object.assign(element("a", title), { href: `m/${id}.html` });
      item.append(link, element("p", summary), element("small", project));
      return item;
    }),
  );
  const count = document.getElementById("count");
  count.textContent = words.length ? `${found.length} of ${NOTES.length} memories` : "Type to search.";
  count.dataset.ms = Math.round(performance.now() - started);
}

box.value = new URLSearchParams(location.search).get("q") || "";
box.addEventListener("input", search);
box.focus();
search();
