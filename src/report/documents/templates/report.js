"use strict";
const byName = new Intl.Collator(undefined, { numeric: true });
let opener = null;

// A failed case comes before a passed one, and a cell without a value before both.
function valueOf(cell) {
  if (!cell || cell.matches(".cause, .unrun")) return -Infinity;
  if (cell.matches(".cell")) return Number(cell.matches(".AC"));
  return "value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent.trim() || -Infinity;
}

function compare(one, other) {
  if (typeof one !== typeof other) return typeof one === "number" ? -1 : 1;
  return typeof one === "string" ? byName.compare(one, other) : (one > other) - (one < other);
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].map(row => ({ row, value: valueOf(row.cells[heading.cellIndex]) }));
  rows.sort((one, other) => sign * compare(one.value, other.value));
  table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
}

function closePanel() {
  const panel = document.querySelector(":target")?.closest("section");
  if (!panel || document.body.matches(".alone")) return;
  location.replace("#closed");
  (opener ?? document.querySelector(`a[href="#${panel.id}"]`)).focus();
}

document.addEventListener("click", event => {
  const control = event.target.closest("a, button");
  if (control?.matches(".close")) {
    event.preventDefault();
    closePanel();
  } else if (control?.matches("thead button")) {
    sortBy(control.parentElement);
  } else if (control?.matches("tbody a")) {
    opener = control;
  }
});

document.addEventListener("keydown", event => {
  if (event.key === "Escape") closePanel();
});

for (const search of document.querySelectorAll("input[type=search]")) {
  search.hidden = false;
  search.addEventListener("input", () => {
    const wanted = search.value.trim().normalize().toLowerCase();
    for (const name of document.querySelectorAll("tbody th")) {
      name.parentElement.hidden = !name.textContent.normalize().toLowerCase().includes(wanted);
    }
  });
}
