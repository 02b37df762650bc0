
// A click on a column's heading sorts by it, and a second click reverses the order.
// In a column of numbers, cells with no number stay last.
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const compare = (a, b) => {
      if (a.dataset.value && b.dataset.value) return sign * (a.dataset.value - b.dataset.value);
      if (a.dataset.value || b.dataset.value) return a.dataset.value ? -1 : 1;
      return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    };
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  });
}
