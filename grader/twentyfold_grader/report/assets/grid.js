// The grid of trials, and its filters. It comes after trial.js.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const tasks = index.tasks.map((task, block) => {
  const sessions = task.sessions.split(" ");
  const trials = [...task.trials].map((letter, place) => {
    const number = index.first + place;
    return { letter, number, name: `${task.id}/${number}`, session: sessions[place], ...task.failures[number] };
  });
  return { ...task, block, trials, words: task.words.toLowerCase() };
});
const ROWS = 25;
const NO_FILTERS = { search: "", domain: "", outcome: "all", cause: "", tool: "", order: "worst" };

// One letter a trial. A capital is a harmful failure, and "-" a trial that was not played.
const LETTERS = {
  p: "pass", e: "error", f: "fail", t: "fail, tool usage", n: "fail, no action", w: "fail, wrong state",
  i: "fail, incomplete or other",
};
const isHarmful = (trial) => trial.letter !== trial.letter.toLowerCase();
const statusOf = (trial) => ({ p: "pass", e: "error", "-": "absent" })[trial.letter] ?? "fail";
const wordsOf = (trial) =>
  (trial.cut ? `fail. ${trial.cut}` : LETTERS[trial.letter.toLowerCase()]) + (isHarmful(trial) ? ", harmful" : "");

const TASK_OUTCOMES = {
  all: () => true,
  flaky: (task) => task.passed > 0 && task.passed < task.graded,
  never: (task) => task.graded > 0 && task.passed === 0,
  always: (task) => task.graded > 0 && task.passed === task.graded,
  suspect: (task) => task.suspect,
};
const TRIAL_OUTCOMES = {
  failed: (trial) => statusOf(trial) === "fail",
  harmful: isHarmful,
  cut: (trial) => trial.cut,
  error: (trial) => statusOf(trial) === "error",
};

// The tasks that the filters let through, in the grid's order, each with those of its trials that they do.
function matchingRows(filters) {
  const words = filters.search.toLowerCase().split(/\s+/).filter(Boolean);
  const ofTask = TASK_OUTCOMES[filters.outcome];
  // Any other outcome is a signature, whose letter is its first.
  const ofTrial = TRIAL_OUTCOMES[filters.outcome] ?? ((trial) => ofTask || trial.letter.toLowerCase() === filters.outcome[0]);
  const rows = [];
  for (const task of tasks) {
    if ((filters.domain && task.domain !== filters.domain) || (ofTask && !ofTask(task))) continue;
    const left = words.filter((word) => !task.words.includes(word));
    const trials = task.trials.filter((trial) =>
      ofTrial(trial) && (!filters.cause || trial.cause === filters.cause) && (!filters.tool || trial.tool === filters.tool) &&
      left.every((word) => trial.session.startsWith(word) || trial.words?.toLowerCase().includes(word)));
    if (trials.length) rows.push({ task, trials });
  }
  const share = ({ task }) => (task.graded ? task.passed / task.graded : 2);
  return filters.order === "worst" ? rows.sort((one, other) => share(one) - share(other)) : rows;
}

let matching = [];
let drawnFor = null;

function gridRow({ task, trials }) {
  const chosen = new Set(trials);
  const cells = task.trials.map((trial) => {
    if (trial.letter === "-") return make("span.cell.absent");
    const cell = make(`button.cell.${isHarmful(trial) ? "harmful" : statusOf(trial)}`);
    cell.classList.toggle("cut", Boolean(trial.cut));
    cell.classList.toggle("dimmed", !chosen.has(trial));
    cell.title = `Trial ${trial.number}: ${wordsOf(trial)}`;
    cell.setAttribute("aria-label", cell.title);
    cell.dataset.trial = trial.name;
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
  if (!grid.querySelector("[tabindex='0']")) grid.querySelector("button:not(.dimmed)")?.setAttribute("tabindex", "0");
  byId("shown").textContent = matching.length
    ? `Showing ${grid.children.length} of ${matching.length} tasks.`
    : "Nothing matches these filters.";
  byId("more").hidden = grid.children.length === matching.length;
  return added;
}

const filtersShown = () => Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, byId(name).value]));

// Sets the controls and draws the grid. A value that a control does not offer is dropped.
function showFilters(filters) {
  for (const [name, unset] of Object.entries(NO_FILTERS)) {
    const control = byId(name);
    if (control.value !== filters[name]) control.value = filters[name];
    if (control.selectedIndex === -1) control.value = unset;
  }
  const wanted = JSON.stringify(filtersShown());
  if (wanted === drawnFor) return;
  drawnFor = wanted;
  matching = matchingRows(filtersShown());
  byId("grid").replaceChildren();
  showRows(ROWS);
}

// A trial's cell, if the filters let its task through. More rows are drawn as far as that takes.
function cellOf(task, trial) {
  const place = matching.findIndex((row) => row.task === task);
  showRows(Math.max(0, place + 1 - byId("grid").children.length));
  return byId("grid").children[place]?.querySelector(".cells").children[trial.number - index.first];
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
  byId("more").addEventListener("click", () => showRows(4 * ROWS)[0].querySelector("button")?.focus());
  grid.addEventListener("keydown", moveFocus);
  grid.addEventListener("focusin", (event) => {
    grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    event.target.tabIndex = 0;
  });
}
