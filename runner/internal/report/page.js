"use strict";
(async () => {
  const rowsPerStep = 200, detailsShown = 5;
  const [name, cause, failures, grid, count, more, details] =
    ["name", "cause", "failures", "grid", "count", "more", "details"].map(id => document.getElementById(id));

  function unpack(element) {
    const text = atob(element.textContent), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  }

  const lines = await unpack(document.getElementById("rows"));
  const rows = lines.split("\n").filter(Boolean).map(line => JSON.parse(line));
  const chunks = [...document.querySelectorAll("script[data-last]")];

  // A chunk is HTML that litrun has escaped, so a section's tags can only be its own.
  async function section(number) {
    const text = await unpack(chunks.find(chunk => number <= Number(chunk.dataset.last)));
    const start = text.indexOf(`<section id="test-${number}">`);
    return text.slice(start, text.indexOf("</section>", start)) + "</section>";
  }

  let latest = 0;
  async function showDetails(numbers) {
    const request = ++latest, sections = await Promise.all(numbers.map(section));
    if (request === latest) details.innerHTML = sections.join("");
  }

  function addRow(row) {
    const tr = grid.insertRow();
    tr.appendChild(document.createElement("th")).textContent = row.n;
    for (const cell of row.c) {
      const td = tr.insertCell();
      if (!cell) continue;
      const link = td.appendChild(document.createElement("a"));
      link.className = "code " + cell.r;
      link.textContent = cell.m ? `${cell.r} (${cell.m})` : cell.r;
      if (cell.d) link.href = "#test-" + cell.d;
    }
  }

  let matching = rows;
  function showMore() {
    matching.slice(grid.rows.length, grid.rows.length + rowsPerStep).forEach(addRow);
    count.textContent = `${grid.rows.length} of ${matching.length} rows.`;
    more.hidden = grid.rows.length === matching.length;
  }

  const causeButtons = document.querySelectorAll(".cause button");
  function filter() {
    const part = name.value.toLowerCase();
    const hasCause = cell => cause.value === "" || cell?.k?.includes(Number(cause.value));
    matching = rows.filter(row => (row.f || !failures.checked) && row.c.some(hasCause) && row.n.toLowerCase().includes(part));
    grid.replaceChildren();
    showMore();
    causeButtons.forEach(button => button.setAttribute("aria-pressed", button.value === cause.value));
    const cells = matching.slice(0, rowsPerStep).flatMap(row => row.c).filter(cell => cell?.d && hasCause(cell));
    return showDetails(cells.slice(0, detailsShown).map(cell => cell.d));
  }

  async function followLink() {
    const number = Number(location.hash.match(/^#test-(\d+)$/)?.[1]);
    if (!number) return;
    await showDetails([number]);
    details.scrollIntoView();
  }

  for (const control of [name, cause, failures]) control.addEventListener("input", filter);
  for (const button of causeButtons) {
    button.addEventListener("click", () => {
      cause.value = cause.value === button.value ? "" : button.value;
      filter();
      document.getElementById("tests").scrollIntoView();
    });
  }
  grid.addEventListener("click", event => event.target.hash === location.hash && followLink());
  more.addEventListener("click", showMore);
  addEventListener("hashchange", followLink);
  document.getElementById("filters").hidden = false;
  await filter();
  await followLink();
})();
