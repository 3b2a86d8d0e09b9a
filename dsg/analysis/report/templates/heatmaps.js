// Draws an example's attention and supportiveness maps when they are first opened.

function heatFigure(title, note, colour, { source, target }, values) {
  const heading = (scope, content) => Object.assign(element("th", "", content), { scope });
  const table = element("table", `heat ${colour}`);
  table.append(element("tr", "", element("th"), ...source.map((piece) => heading("col", element("span", "", piece)))));
  values.forEach((row, place) => {
    const cells = row.map((value, column) => {
      const cell = element("td");
      cell.style.setProperty("--heat", `${value}%`);
      cell.dataset.tip = `${target[place]} ← ${source[column]}: ${(value / 100).toFixed(2)}`;
      return cell;
    });
    table.append(element("tr", "", heading("row", target[place]), ...cells));
  });
  const caption = element("figcaption", "", element("b", "", title), element("span", "note", note));
  return element("figure", "", caption, element("div", "scroll", table));
}

function mapsNode(maps) {
  const details = element("details", "maps", element("summary", "", `Heat maps for ${data.explained}`));
  const draw = () => {
    const attention = heatFigure("Attention", "Where the model looked for each piece, 0 to 1", "c1", maps, maps.attention);
    const support = maps.supportiveness
      ? heatFigure("Supportiveness", "How far each piece of data backs it, 0 to 1", "c2", maps, maps.supportiveness)
      : element("p", "note", "This model has no learned estimator, so it has no supportiveness map.");
    details.append(element("div", "", attention, support));
  };
  details.addEventListener("toggle", draw, { once: true });
  return details;
}
