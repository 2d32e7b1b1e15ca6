const FIRST_ROWS = 100;
const [map, search, order, more, dialog] = ["map", "search", "order", "more", "dialog"].map(byId);
const body = map.querySelector("tbody");
const rows = [...body.rows];
const exercises = [...map.querySelectorAll("th.exercise")].map((heading) => heading.textContent);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// The address holds the view, so that a live board comes back from a reload as it was.
const view = new URLSearchParams(location.hash.slice(1));
search.value = view.get("search") ?? "";
order.value = view.get("order") ?? "name";
let showAll = view.has("all");

function arrange() {
  const rank = { lowest: (row) => +row.dataset.total, highest: (row) => -row.dataset.total,
    stuck: (row) => -row.dataset.stuck }[order.value] ?? (() => 0);
  const wanted = plain(search.value.trim());
  const found = rows.filter((row) => plain(row.cells[0].textContent).includes(wanted));
  found.sort((first, second) => rank(first) - rank(second));
  const shown = showAll ? found : found.slice(0, FIRST_ROWS);
  for (const row of shown) row.hidden = false;
  body.replaceChildren(...shown);
  more.hidden = shown.length === found.length;
}

async function openWork(row, exercise) {
  const packed = Uint8Array.from(atob(byId(`work-${row.dataset.learner}`).textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  byId("work").innerHTML = await new Response(unpacked).text();
  byId("whose").textContent = row.cells[0].textContent;
  dialog.showModal();
  dialog.scrollTop = 0;
  if (exercise) byId(exercise)?.scrollIntoView();
}

search.oninput = order.onchange = arrange;
more.onclick = () => { showAll = true; arrange(); };
dialog.onclick = (event) => {
  const { left, right } = dialog.getBoundingClientRect();
  if (event.target === dialog && (event.clientX < left || event.clientX > right)) dialog.close();
};
body.onclick = ({ target }) => {
  const cell = target.closest("td, th");
  if (cell) openWork(cell.parentElement, exercises[cell.cellIndex - 2]);
};
for (const button of document.querySelectorAll("[data-exercise]")) {
  button.onclick = () => openWork(rows[button.dataset.learner], button.dataset.exercise);
}
body.onmouseover = ({ target }) => {
  if (target.tagName === "TD") target.title = exercises[target.cellIndex - 2];
};
arrange();
map.scrollTo(+view.get("left"), +view.get("top"));

if (isLive) keepCurrent(() => {
  const state = { search: search.value, order: order.value, left: map.scrollLeft, top: map.scrollTop };
  history.replaceState(null, "", `#${new URLSearchParams(showAll ? { ...state, all: "" } : state)}`);
});
