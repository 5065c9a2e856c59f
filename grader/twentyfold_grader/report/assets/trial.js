"use strict";
// One trial, for any page. A run's text reaches the page only as text nodes, never as markup.

function make(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

// A block holds trials of one task, as transcripts.py packs them.
async function unpackBlock(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function jumpTo(number) {
  const button = make("button.jump", `call ${number}`);
  button.addEventListener("click", () => button.closest(".trial").querySelector(`[data-call="${number}"]`)?.focus());
  return button;
}

const said = (who, words) => words && make(`div.said.${who}`, make("small", who), make("p", words));
const side = (name, words) => make("div", make("small", name), make("code", words ?? "nothing"));

function findingView(finding, text) {
  const title = [make("b", `${finding.kind} ${finding.place}`), " ", make("code", text(finding.row))];
  return make(
    "div.finding",
    make("p", title, finding.call && [" · ", jumpTo(finding.call)]),
    make("p.hint", text(finding.note)),
    (finding.expected ?? finding.found) !== null &&
      make("div.sides", side("expected", text(finding.expected)), side("found", text(finding.found))),
  );
}

function changeView(change, text) {
  const head = make("tr", ["column", "before", "after"].map((name) => make("th", name)));
  const rows = change.columns.map(([name, ...values]) =>
    make("tr", [name, ...values.map(text)].map((value) => make("td", make("code", value)))));
  const title = make("p", make("b", text(change.title)), " ", make("code", text(change.row)));
  return make("div.change", title, make("table", make("thead", head), make("tbody", rows)));
}

function callView(call, trial, text) {
  const caused = new Set(trial.findings.filter((f) => f.call === call.number).map((f) => `${f.kind} ${f.place}`.trim()));
  const marks = [
    [...caused].map((words) => `at fault: ${words}`),
    trial.parting?.[0] === call.number && "parts here",
    call.error && `failed: ${call.error}`,
    call.fault && `injected fault: ${call.fault}`,
  ].flat().filter(Boolean);
  const result = text(call.result) && make("pre", text(call.result));
  const body = "told" in call
    ? [said("agent", text(call.told) || " "), said("user", text(call.heard))]
    : [
      make("p", make("code.name", text(call.tool)), " ", make("code", text(call.arguments))),
      result && (call.error ? result : make("details", make("summary", "result"), result)),
      said("user", text(call.heard)),
    ];
  const changes = (call.changes ?? []).map((change) => changeView(change, text));
  const content = make("div", marks.map((mark) => make("span.badge", mark)), body, changes);
  const step = make(caused.size ? "li.step.guilty" : "li.step", make("small", call.number), content);
  step.dataset.call = call.number;
  step.tabIndex = -1;
  return step;
}

function partingView([call, failing, number, passing], addressOf) {
  const link = make(addressOf ? "a" : "span", `trial ${number}`);
  if (addressOf) link.href = addressOf(number);
  const sides = [side(["this trial", call && [", ", jumpTo(call)]], failing), side([link, ", which passed"], passing)];
  return [make("h3", "Where it parts from a passing trial"), make("div.sides", sides)];
}

// Fills `element` with one trial of an unpacked block. It sets no ids, so a page may show several trials at once.
// `addressOf(number)`, if given, is the link to another trial of the same task.
function renderTrial(element, block, number, addressOf) {
  const trial = block.trials[number];
  const text = (place) => block.texts[place];
  const outcome = [trial.status, trial.signature?.replace("_", " "), trial.harmful && "harmful", trial.silent && "silent"];
  const facts = [
    trial.state && `state: ${trial.state}`,
    trial.reply && `reply: ${trial.reply.replace("_", " ")}`,
    trial.replied === false && "nothing reached the user",
    trial.stop && `ended: ${trial.stop}`,
    trial.conduct,
    trial.conduct_doubts.map((note) => `doubtful: ${note}`),
    trial.user_doubts?.length ? ["possibly the user's fault"] : [],
    `session ${trial.session}`,
  ];
  const aside = (view) => view && make("li.step", make("span"), view);
  const steps = [
    aside(said("user", text(trial.opening))),
    trial.calls.map((call) => callView(call, trial, text)),
    aside(text(trial.output) && make("details", make("summary", "the agent's output"), make("pre", text(trial.output)))),
  ];
  const view = make(
    "div.trial",
    make("p.verdict", make(`i.cell.${trial.harmful ? "harmful" : trial.status}`), make("b", outcome.filter(Boolean).join(", "))),
    make("p", block.summary),
    make("p.hint", facts.flat().filter(Boolean).join(" · ")),
    text(trial.error) && [make("h3", "Error"), make("pre", text(trial.error))],
    trial.findings.length > 0 && [make("h3", "Findings"), trial.findings.map((finding) => findingView(finding, text))],
    trial.parting && partingView(trial.parting, addressOf),
    make("h3", "Conversation and calls"),
    !trial.calls.length && make("p.hint", "The run holds no calls for this trial."),
    make("ol.steps", steps),
  );
  element.replaceChildren(view);
}
