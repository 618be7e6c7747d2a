"use strict";

// Rows without a figure stay last, whichever way a numeric column is sorted.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const cell = (row) => row.cells[heading.cellIndex];
  const figure = (row) => Number(cell(row).dataset.sort?.replace("inf", "Infinity"));
  const words = new Intl.Collator("en", { numeric: true });
  body.append(...[...body.rows].sort((a, b) => {
    const [x, y] = [figure(a), figure(b)];
    if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
    return sign * (isNaN(x) ? words.compare(cell(a).textContent, cell(b).textContent) : x - y || 0);
  }));
}

for (const heading of document.querySelectorAll("thead th:not(.drawn)")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

for (const mark of document.querySelectorAll(".chart path[aria-label]")) {
  const title = document.createElementNS(mark.namespaceURI, "title");
  title.textContent = mark.ariaLabel;
  mark.append(title);
}

// A case's name has no spaces, so a narrow screen would break it in the middle of a word.
for (const name of document.querySelectorAll("h3, tbody th a, li a")) {
  const text = name.firstChild;
  if (text?.nodeType !== Node.TEXT_NODE) continue;
  const parts = text.data.split(/(?<=[/:,])/);
  text.replaceWith(...parts.flatMap((part) => [part, document.createElement("wbr")]));
}

function unfoldTarget() {
  const folded = document.getElementById(location.hash.slice(1))?.closest("details");
  if (folded) folded.open = true;
}
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
