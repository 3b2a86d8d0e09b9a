// Draws an example's attention and supportiveness maps when they are first opened.

function heatFigure(title, note, colour, { source, target }, values) {
  const heading = (scope, className, text) => Object.assign(element("th", className, element("span", "", clipped(text, 24))), { scope });
  const columns = source.map(([word, unit, opens]) => heading("col", `${unit}${opens ? " opens" : ""}`, word));
  const rows = values.map((row, place) => {
    const cells = row.map((value, column) => {
      const cell = element("td", source[column][2] ? "opens" : "");
      cell.style.setProperty("--heat", `${value}%`);
      cell.ariaLabel = (value / 100).toFixed(2);
      return explain(cell, [], `${target[place]} ← ${source[column][0]}: ${cell.ariaLabel}`);
    });
    return element("tr", "", heading("row", "", target[place]), ...cells);
  });
  const head = element("thead", "", element("tr", "", element("th", "corner", "data →\ntext ↓"), ...columns));
  const table = Object.assign(group(element("table", "heat", head, element("tbody", "", ...rows)), title), { role: "grid" });
  const box = scroller("scroll", table);
  watchOverflow(box);
  // The keyboard must not scroll a cell under the labels, nor the labels out of the window.
  box.addEventListener("keydown", ({ key, target }) => {
    if (!target.matches("td") || !nextCell(target, key)) return;
    box.style.scrollPadding = `${head.offsetHeight + 4}px 4px 4px ${head.rows[0].cells[0].offsetWidth + 4}px`;
    box.scrollIntoView({ block: "nearest" });
  });
  const scale = element("span", "scale", "0", element("i"), "1");
  return element("figure", colour, element("figcaption", "", element("b", "", title), scale, element("span", "note", note)), box);
}

function lightLabels(cell) {
  for (const label of [cell.parentElement.cells[0], cell.closest("table").rows[0].cells[cell.cellIndex]]) label.classList.add("lit");
}

function nextCell(cell, key) {
  const { rows } = cell.closest("table");
  const [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  const place = {
    ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
    Home: [row, 1], End: [row, rows[0].cells.length - 1],
  }[key];
  if (!place) return null;
  const next = rows[place[0]]?.cells[place[1]];
  return next?.matches("td") ? next : cell;
}

function mapsNode(maps, open) {
  const figures = () => [
    heatFigure("Attention", "Where the model looked for each word, or copied it from", "c1", maps, maps.attention),
    maps.supportiveness
      ? heatFigure("Supportiveness", "How far each word of the data backs it", "c2", maps, maps.supportiveness)
      : element("p", "note", "This model has no learned estimator, so it has no supportiveness map."),
  ];
  return lazyDetails("maps", element("summary", "", `Heat maps for ${data.explained}`), () => [element("div", "", ...figures())], open);
}
