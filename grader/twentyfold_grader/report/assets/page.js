// The page's address, and the dialog that opens a trial. It comes after grid.js.
// The address holds the filters and the open trial, as in #outcome=harmful&trial=TASK/3, and the page follows it.

const dialog = byId("trial");
const hasGrid = Boolean(byId("grid"));
// The trials that Previous and Next go through, the one that is open, and whether the grid opened the dialog.
let sequence = [];
let current = null;
let isFromGrid = false;
// Settles once a step back in the history has been taken.
let travelling = Promise.resolve();

function readAddress(hash = location.hash) {
  // A task's id may hold a plus sign.
  const given = new URLSearchParams(hash.slice(1).replaceAll("+", "%2B"));
  const filters = Object.entries(NO_FILTERS).map(([name, unset]) => [name, given.get(name) ?? unset]);
  return { ...Object.fromEntries(filters), trial: given.get("trial") };
}

function addressOf(state) {
  const set = Object.entries(state).filter(([name, value]) => value !== (NO_FILTERS[name] ?? null));
  const parts = set.map(([name, value]) => `${name}=${encodeURIComponent(value.toWellFormed()).replaceAll("%2F", "/")}`);
  return location.href.split("#")[0] + (parts.length ? `#${parts.join("&")}` : "");
}

// `depth` counts the entries that the dialog has added to the history, so that closing it can take them all back.
async function go(state, { replace = false } = {}) {
  await travelling;
  const depth = history.state?.depth ?? 0;
  if (replace) history.replaceState(history.state, "", addressOf(state));
  else history.pushState({ depth: state.trial === null ? 0 : depth + 1 }, "", addressOf(state));
  await follow();
}

async function closeTrial() {
  await travelling;
  const depth = history.state?.depth ?? 0;
  if (depth && readAddress().trial !== null) {
    travelling = new Promise((arrived) => addEventListener("popstate", arrived, { once: true }));
    history.go(-depth);
    await travelling;
  }
  // The page may have been loaded with a trial open.
  if (readAddress().trial !== null && !history.state?.depth) await go({ ...readAddress(), trial: null }, { replace: true });
}

function findTrial(name) {
  const task = tasks.find((each) => each.id === name.slice(0, name.lastIndexOf("/")));
  const trial = task?.trials.find((each) => each.name === name && each.letter !== "-");
  return { task, trial };
}

function notFound(name) {
  const task = findTrial(name).task ?? tasks.find((each) => each.id === name);
  const played = task?.trials.filter((trial) => trial.letter !== "-") ?? [];
  const hint = played.length
    ? `${task.id} has trials from ${played[0].number} to ${played.at(-1).number}.`
    : "The run has no trials of such a task.";
  return make("p", `This report has no trial "${name}". ${hint} An address ends like #trial=TASK/1.`);
}

// Where the filters pick no trials out, the sequence is those with the same outcome as the open one.
function findSequence(filters, trial) {
  const rows = matchingRows(filters);
  const picked = rows.flatMap((row) => row.trials).filter((one) => one.letter !== "-");
  const picksTrials = filters.cause || filters.tool || !(filters.outcome in TASK_OUTCOMES);
  if (picksTrials && picked.includes(trial)) return [picked, filters.outcome === "harmful" ? "harmful" : "matching"];
  const pool = picked.includes(trial) ? picked : rows.flatMap((row) => row.task.trials);
  const status = statusOf(trial);
  return [pool.filter((one) => statusOf(one) === status), { pass: "passed", fail: "failed", error: "errored" }[status]];
}

function showPlace(filters, trial) {
  const [trials, words] = trial ? findSequence(filters, trial) : [[], ""];
  const place = trials.indexOf(trial);
  sequence = trials;
  byId("place").parentElement.hidden = place < 0;
  byId("place").textContent = `${place + 1} of ${trials.length} ${words}`;
  // Not `disabled`, which would drop the focus.
  byId("previous").setAttribute("aria-disabled", place === 0);
  byId("next").setAttribute("aria-disabled", place === trials.length - 1);
}

function step(by) {
  const place = sequence.indexOf(findTrial(readAddress().trial ?? "").trial);
  const trial = place < 0 ? null : sequence[place + by];
  if (trial) go({ ...readAddress(), trial: trial.name }, { replace: true });
}

function hideTrial() {
  const last = isFromGrid && current;
  current = null;
  dialog.close();
  if (last) cellOf(last.task, last.trial)?.focus();
}

async function follow() {
  const hash = location.hash;
  const state = readAddress();
  // Under an open dialog the grid stays as it is, unless it was never drawn.
  if (hasGrid && (state.trial === null || !drawnFor)) showFilters(state);
  if (state.trial === null) return hideTrial();
  const { task, trial } = findTrial(state.trial);
  const block = trial && (await unpackBlock(byId(`block-${task.block}`).textContent));
  if (hash !== location.hash) return;
  const body = byId("trial-body");
  current = trial && { task, trial };
  byId("trial-title").textContent = trial ? `${task.id}, trial ${trial.number}` : "No such trial";
  if (trial) renderTrial(body, block, trial.number, (number) => addressOf({ ...state, trial: `${task.id}/${number}` }));
  else body.replaceChildren(notFound(state.trial));
  showPlace(state, trial);
  const keepsFocus = dialog.open && document.activeElement.closest("nav");
  if (!dialog.open) dialog.showModal();
  if (!keepsFocus) body.focus();
  body.scrollTop = 0;
}

let pressedOn = null;
document.addEventListener("pointerdown", (event) => (pressedOn = event.target));
// The second click of a double-click on a cell lands on the dialog that the first one opened.
let openingClicks = 0;
document.addEventListener("click", async (event) => {
  const isSecondClick = openingClicks > 0 && event.detail > openingClicks;
  openingClicks = isSecondClick ? event.detail : 0;
  if (isSecondClick) return event.preventDefault();
  const link = event.target.closest("a[href]");
  const cell = event.target.dataset.trial;
  if (cell || (link && !event.ctrlKey && !event.metaKey)) {
    event.preventDefault();
    if (!dialog.open) [isFromGrid, openingClicks] = [Boolean(cell), event.detail];
    const state = cell ? { ...filtersShown(), trial: cell } : readAddress(link.hash);
    if (link?.hash !== "#trials") await go(state, { replace: state.trial === null });
    if (state.trial === null) byId("trials")?.focus();
    if (state.trial === null) byId("trials")?.scrollIntoView();
  } else if (event.target === byId("previous")) step(-1);
  else if (event.target === byId("next")) step(1);
  // A selection that is dragged out of the dialog ends in a click on its backdrop too.
  else if (event.target === byId("close") || (event.target === dialog && pressedOn === dialog)) dialog.close();
});
dialog.addEventListener("close", () => dialog.open || closeTrial());
dialog.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, p: -1, ArrowRight: 1, n: 1 }[event.key];
  if (by && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) step(by);
});
addEventListener("popstate", follow);
if (hasGrid) {
  startGrid(byId("grid"));
  byId("filters").addEventListener("input", () => go({ ...filtersShown(), trial: null }, { replace: true }));
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
}
follow();
