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

// A browser would break an id, a date or a negative amount at its hyphen.
const unbroken = (text) =>
  (text ?? "").split(/((?<![\w-])(?=[\w.-]{2,24}(?![\w.-]))\w*-[\w.-]+)/).map((part, place) => (place % 2 ? make("span.unbroken", part) : part));
const said = (who, words) => words && make(`div.said.${who}`, make("small", who), make("p", words));
const side = (name, words) => make("div", make("small", name), make("code", unbroken(words ?? "nothing")));

const folded = (title, ...content) => make("details", make("summary", title), content);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A finding of any kind. Only one about a row is written by a call; any other just names its call.
function findingView(finding, text) {
  const title = [make("b", `${finding.kind} ${finding.place}`), " ", make("code", text(finding.row))];
  const sides = [["expected", finding.expected], ["found", finding.found]];
  const isOfState = ["missing", "wrong", "extra"].includes(finding.kind);
  const shown = sides.filter(([, value]) => isOfState || value !== null);
  return make(
    "div.finding",
    make("p", title, finding.call && [isOfState ? " · last written by " : " · ", jumpTo(finding.call)]),
    text(finding.quote) && make("p", make("q", text(finding.quote))),
    make("p.hint", text(finding.note)),
    (finding.expected ?? finding.found) !== null && make("div.sides", shown.map(([name, value]) => side(name, text(value)))),
  );
}

function causeView(trial, text) {
  const { cause, findings } = trial;
  const follows = new Set(trial.follows);
  const views = (wanted) => findings.filter((_, place) => follows.has(place) === wanted).map((one) => findingView(one, text));
  const [following, others] = [views(true), views(false)];
  return [
    cause && make(
      "div.cause",
      make("small", `The mistake: ${cause.what.toLowerCase()}`, cause.call && [" · ", jumpTo(cause.call)]),
      make("p", unbroken(text(cause.text))),
      following.length > 0 && folded(`${counted(following.length, "finding")} from it`, following),
    ),
    others.length > 0 && [make("h3", following.length ? "Other findings" : "Findings"), others],
  ];
}

// A policy's lines are wrapped for a file. Only those that begin a paragraph, an item or a table's row stay.
const unwrapped = (text) => text.replace(/(?<=[^\n|])\n *(?=[^\n|#*\- \d]|\d+[^.\d])/g, " ").replace(/^#+ /gm, "");

function passageView(passage, text) {
  const reading = make(passage.was_read === false ? "span.badge" : "span.hint", passage.reading);
  const title = make("p", make("b", passage.id), " ", reading, !passage.is_cited && make("span.hint", " · not cited by the task"));
  const words = text(passage.text)?.replace(`[${passage.id}] `, "");
  return make("div.passage", title, words && make(/^\|/m.test(words) ? "pre" : "p.words", unwrapped(words)));
}

function rulesView(trial, text) {
  const views = (nearest) => trial.passages.filter((one) => one.is_nearest === nearest).map((one) => passageView(one, text));
  const [nearest, rest] = [views(true), views(false)];
  return {
    nearest: nearest.length > 0 && [make("h3", "Rules nearest to the mistake ", make("span.hint", "as far as their wording tells")), nearest],
    rest: rest.length > 0 && [make("h3", `${nearest.length ? "Other rules" : "Rules"} that decide this task`), rest],
  };
}

// A call as text, with each argument marked that the other call does not have.
function marked(call, other) {
  const parts = (text) => text.split(/(?<=\(|, )|(?=, |\)$)/);
  const shared = new Set(parts(other));
  return parts(call).map((part) => (shared.has(part) ? unbroken(part) : make("mark", unbroken(part))));
}

function pairView([outcome, call, did, right, isCause], text) {
  const differs = (outcome === "differs" || outcome === "refused") && did !== null;
  const cell = (name, own, other) => {
    const words = own === null ? make("span.hint", "nothing") : make("code", differs ? marked(text(own), text(other)) : unbroken(text(own)));
    return make("div", make("small", name), words);
  };
  const label = make("div.outcome", make("b", outcome), call && [" ", jumpTo(call)]);
  const rightCell = did === right ? make("div.hint", "the same") : cell("one right way", right, did);
  const row = make("div.way", label, cell("the agent", did, right), rightCell);
  row.classList.toggle("same", outcome === "same" && !isCause);
  row.classList.toggle("blamed", isCause);
  return row;
}

function rightWayView(trial, text, addressOf) {
  const link = addressOf && trial.passing !== null && make("a", `trial ${trial.passing}`);
  if (link) link.href = addressOf(trial.passing);
  const working = trial.working.map(([line, atIssue]) => make("li", make("code", atIssue ? make("mark", text(line)) : text(line))));
  const steps = trial.solution.map((step) => make("li", make("code", text(step))));
  return [
    working.length > 0 && [make("h3", "The task's working"), make("ul.plain", working)],
    trial.unheard.length > 0 && [make("h3", "What the user never got to say"), trial.unheard.map((words) => make("p", text(words)))],
    trial.pairs.length > 0 && [
      make("h3", "Beside one right way"),
      make("div.way.head", make("span"), make("small", "the agent"), make("small", "one right way")),
      trial.pairs.map((pair) => pairView(pair, text)),
      folded(`All ${counted(steps.length, "step")} of that way, with its lookups and questions`, make("ol.solution", steps)),
    ],
    link && make("p.hint", "Compare with ", link, ", which passed."),
  ];
}

function changeView(change, text) {
  const head = make("tr", ["column", "before", "after"].map((name) => make("th", name)));
  const rows = change.columns.map(([name, ...values]) =>
    make("tr", [name, ...values.map(text)].map((value) => make("td", make("code", unbroken(value))))));
  const title = make("p", make("b", text(change.title)), " ", make("code", text(change.row)));
  return make("div.change", title, make("table", make("thead", head), make("tbody", rows)));
}

function callView(call, trial, text) {
  const isCause = trial.cause?.call === call.number;
  const marks = [
    isCause && "the mistake",
    call.error && `failed: ${call.error}`,
    call.fault && `injected fault: ${call.fault}`,
  ].filter(Boolean);
  const result = text(call.result) && make("pre", text(call.result));
  const used = (call.used ?? []).map((line) => make("pre", text(line)));
  const body = "told" in call
    ? [said("agent", text(call.told) || " "), ...used, said("user", text(call.heard))]
    : [
      make("p", make("code.name", text(call.tool)), " ", make("code", unbroken(text(call.arguments)))),
      result && (call.error ? result : folded("result", result)),
      said("user", text(call.heard)),
    ];
  const changes = (call.changes ?? []).map((change) => changeView(change, text));
  const content = make("div", marks.map((mark) => make("span.badge", mark)), body, changes);
  const step = make(isCause ? "li.step.guilty" : "li.step", make("small", call.number), content);
  step.dataset.call = call.number;
  step.tabIndex = -1;
  return step;
}

// Fills `element` with one trial of an unpacked block. It sets no ids, so a page may show several trials at once.
// `addressOf(number)`, if given, is the link to another trial of the same task.
function renderTrial(element, block, number, addressOf) {
  const trial = block.trials[number];
  const text = (place) => block.texts[place];
  const how = trial.cut ? trial.cut[0].toLowerCase() + trial.cut.slice(1) : trial.how;
  const outcome = [trial.status, how, trial.harmful && "harmful", trial.silent && "silent"];
  const mark = make(`i.cell.${trial.harmful ? "harmful" : trial.status}`);
  mark.classList.toggle("cut", Boolean(trial.cut) && trial.status === "fail");
  const asked = text(trial.opening ?? trial.calls.find((call) => "heard" in call)?.heard);
  const rules = trial.cause ? rulesView(trial, text) : {};
  const facts = [
    trial.state && `state: ${trial.state}`,
    trial.reply && `reply: ${trial.reply.replace("_", " ")}`,
    trial.status === "fail" && trial.share != null && `${Math.floor(trial.share * 100)}% of requests done right`,
    trial.replied === false && "nothing reached the user",
    trial.status === "fail" && trial.claimed_success && "claimed success",
    trial.stop && `ended: ${trial.stop}`,
    trial.conduct,
    `session ${trial.session}`,
  ];
  const doubts = trial.doubts.map((doubt) => make("p", text(doubt)));
  const aside = (view) => view && make("li.step", make("span"), view);
  const steps = [
    aside(said("user", text(trial.opening))),
    trial.calls.map((call) => callView(call, trial, text)),
    aside(!trial.cut && text(trial.output) && folded("the agent's output", make("pre", text(trial.output)))),
  ];
  const view = make(
    "div.trial",
    make("p.verdict", mark, make("b", outcome.filter(Boolean).join(", "))),
    make("p", block.summary),
    make("p.hint", facts.flat().filter(Boolean).join(" · ")),
    text(trial.error) && [make("h3", "Error"), make("pre", text(trial.error))],
    causeView(trial, text),
    trial.cause && asked && make("p.asked", make("b", "The user asked: "), asked),
    trial.cut && text(trial.output) && [make("h3", "The agent's output"), make("pre", text(trial.output))],
    rules.nearest,
    trial.cause && rightWayView(trial, text, addressOf),
    rules.rest,
    doubts.length > 0 && [make("h3", "Doubts, which change no verdict"), doubts],
    make("h3", "Conversation and calls"),
    !trial.calls.length && make("p.hint", "The run holds no calls for this trial."),
    make("ol.steps", steps),
  );
  element.replaceChildren(view);
}
