// The comparison page: a trial of each run, side by side. It comes after trial.js.

const held = new Map(JSON.parse(document.getElementById("held").textContent));
const taskIds = [...held.keys()];
const both = document.getElementById("both");
const columns = [...both.querySelectorAll(".columns > section")];
const problem = document.getElementById("problem");
const SIDES = ["a", "b"];

// The address names the open task and trials, so that it can be shared. It adds no steps to the history.
const addressed = () => new URLSearchParams(location.hash.slice(1));

function goTo(address) {
  history.replaceState(null, "", `#${address}`);
  openAddressed();
}

function fillColumn(column, side, block, number) {
  const [chooser, shown] = [column.querySelector("select"), column.querySelector(".shown")];
  column.querySelector(".chooser small").textContent = `passed ${side.passed}`;
  chooser.replaceChildren(...side.trials.map(([each, status]) => new Option(`trial ${each}: ${status}`, each)));
  chooser.hidden = !block;
  if (!block) return shown.replaceChildren(make("p.hint", "A baseline file holds no calls. Compare with its run folder to see them."));
  chooser.value = number in block.trials ? number : side.trials[0][0];
  const showing = `${addressed().get("task")}/${chooser.value}`;
  if (shown.dataset.showing === showing) return;
  shown.dataset.showing = showing;
  renderTrial(shown, block, Number(chooser.value));
  shown.scrollTop = 0;
}

async function openAddressed() {
  const [hash, address] = [location.hash, addressed()];
  const task = address.get("task");
  problem.hidden = task === null || held.has(task);
  problem.textContent = `This page holds no trials of ${task}.`;
  if (!held.has(task)) return both.close();
  const sides = held.get(task);
  const blocks = await Promise.all(sides.map((side) => side.block && unpackBlock(side.block)));
  if (hash !== location.hash) return;
  if (!both.open) both.showModal();
  document.getElementById("both-title").textContent = task;
  columns.forEach((column, place) => fillColumn(column, sides[place], blocks[place], address.get(SIDES[place])));
}

for (const [id, step] of [["previous", -1], ["next", 1]]) {
  const button = document.getElementById(id);
  button.hidden = taskIds.length < 2;
  button.addEventListener("click", () => {
    const place = taskIds.indexOf(addressed().get("task"));
    goTo(new URLSearchParams({ task: taskIds.at((place + step) % taskIds.length) }));
  });
}
columns.forEach((column, place) => {
  column.querySelector("select").addEventListener("change", (event) => {
    const address = addressed();
    address.set(SIDES[place], event.target.value);
    goTo(address);
  });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#task=']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  goTo(link.hash.slice(1));
});
document.getElementById("close").addEventListener("click", () => both.close());
both.addEventListener("close", () => {
  if (!both.open && held.has(addressed().get("task"))) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", openAddressed);
openAddressed();
