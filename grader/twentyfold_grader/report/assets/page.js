"use strict";
// The report: its grid of trials, and the dialog that opens one. It comes after trial.js.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const tasks = index.tasks.map((task, block) => ({ ...task, block }));
const ROWS = 25;

// One letter a trial. A capital is a harmful failure, and "-" a trial that was not played.
const LETTERS = {
  p: "pass", e: "error", f: "fail", t: "fail, tool usage", n: "fail, no action", w: "fail, wrong state",
  i: "fail, incomplete resolution",
};
const OUTCOMES = {
  all: () => true,
  failed: (task) => task.passed < task.graded,
  flaky: (task) => task.passed > 0 && task.passed < task.graded,
  never: (task) => task.graded > 0 && task.passed === 0,
  always: (task) => task.graded > 0 && task.passed === task.graded,
  harmful: (task) => /[A-Z]/.test(task.trials),
  error: (task) => task.trials.includes("e"),
  suspect: (task) => task.suspect,
};

const isHarmful = (letter) => letter !== letter.toLowerCase();
const kindOf = (letter) => (isHarmful(letter) ? "harmful" : { p: "pass", e: "error", "-": "absent" }[letter] ?? "fail");
const wordsOf = (letter) => LETTERS[letter.toLowerCase()] + (isHarmful(letter) ? ", harmful" : "");
const address = (task, number) => `#trial=${encodeURIComponent(task.id)}/${number}`;

// The grid

let matching = [];

function gridRow(task) {
  const cells = [...task.trials].map((letter, place) => {
    if (letter === "-") return make("span.cell.absent");
    const cell = make(`button.cell.${kindOf(letter)}`);
    const number = index.first + place;
    cell.title = `Trial ${number}: ${wordsOf(letter)}`;
    cell.setAttribute("aria-label", cell.title);
    cell.dataset.address = address(task, number);
    cell.tabIndex = -1;
    return cell;
  });
  const name = make("span", task.id, task.suspect && make("span.badge", "suspect"));
  const row = make("div.row", name, make("span.r", `${task.passed}/${task.graded}`), make("div.cells", cells));
  row.setAttribute("role", "group");
  row.setAttribute("aria-label", task.id);
  return row;
}

function showRows(count) {
  const grid = byId("grid");
  const added = matching.slice(grid.children.length, grid.children.length + count).map(gridRow);
  grid.append(...added);
  // The whole grid is one stop for the Tab key.
  if (!grid.querySelector("[tabindex='0']")) grid.querySelector("button")?.setAttribute("tabindex", "0");
  byId("shown").textContent = `Showing ${grid.children.length} of ${matching.length} tasks.`;
  byId("more").hidden = grid.children.length === matching.length;
  return added;
}

function filterRows() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const [domain, outcome] = [byId("domain").value, byId("outcome").value];
  const fits = OUTCOMES[outcome] ?? ((task) => task.trials.toLowerCase().includes(outcome[0]));
  matching = tasks.filter((task) => {
    const text = [task.id, task.scenario, ...task.tags].join(" ").toLowerCase();
    return (!domain || task.domain === domain) && fits(task) && words.every((word) => text.includes(word));
  });
  const share = (task) => (task.graded ? task.passed / task.graded : 2);
  if (byId("order").value === "worst") matching.sort((one, other) => share(one) - share(other));
  byId("grid").replaceChildren();
  showRows(ROWS);
}

function moveFocus(event) {
  const buttons = (row) => [...row.querySelectorAll("button")];
  const row = event.target.closest(".row");
  const cells = buttons(row);
  const place = cells.indexOf(event.target);
  const beside = (way) => {
    let other = row[way];
    while (other && !other.querySelector("button")) other = other[way];
    return other && (buttons(other)[place] ?? buttons(other).at(-1));
  };
  const moves = {
    ArrowLeft: () => cells[place - 1],
    ArrowRight: () => cells[place + 1],
    ArrowUp: () => beside("previousElementSibling"),
    ArrowDown: () => beside("nextElementSibling") || (showRows(ROWS) && beside("nextElementSibling")),
    Home: () => cells[0],
    End: () => cells.at(-1),
  };
  if (!moves[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  moves[event.key]()?.focus();
}

function startGrid(grid) {
  for (const id of ["search", "domain", "outcome", "order"]) byId(id).addEventListener("input", filterRows);
  byId("more").addEventListener("click", () => showRows(4 * ROWS)[0].querySelector("button")?.focus());
  grid.addEventListener("keydown", moveFocus);
  grid.addEventListener("focusin", (event) => {
    grid.querySelector("[tabindex='0']").tabIndex = -1;
    event.target.tabIndex = 0;
  });
  grid.addEventListener("click", (event) => event.target.dataset.address && go(event.target.dataset.address));
  filterRows();
}

// One trial

async function openAddressed() {
  const hash = location.hash;
  const [, name, number] = hash.match(/^#trial=(.+)\/(\d+)$/) ?? [];
  const task = tasks.find((each) => name === each.id || name === encodeURIComponent(each.id));
  const block = task && (await unpackBlock(byId(`block-${task.block}`).textContent));
  if (hash !== location.hash) return;
  const dialog = byId("trial");
  if (!block?.trials[number]) return dialog.close();
  byId("trial-title").textContent = `${task.id}, trial ${number}`;
  renderTrial(byId("trial-body"), block, number, (other) => address(task, other));
  if (!dialog.open) dialog.showModal();
  byId("trial-body").focus();
  byId("trial-body").scrollTop = 0;
}

// The address names the open trial, so that it can be shared and Back closes it.
function go(hash) {
  history.pushState(null, "", hash);
  openAddressed();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#trial=']");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    go(link.hash);
  } else if (event.target === byId("trial") || event.target === byId("close")) byId("trial").close();
});
byId("trial").addEventListener("close", () => {
  if (location.hash.startsWith("#trial=")) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", openAddressed);
if (byId("grid")) startGrid(byId("grid"));
openAddressed();
