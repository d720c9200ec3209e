// A pipeline's steps as a lane, marked with what differs from the defaults.

const EFFECTS = {
  added: { mark: "added", verb: "Adds" },
  mayAdd: { mark: "maybe added", verb: "May add" },
  removed: { mark: "removed", verb: "Removes" },
  mayRemove: { mark: "maybe removed", verb: "May remove" },
  altered: { mark: "other options", verb: "Changes the options of" },
};

/** Every step with its state under these values, nests included, in the order of the lane. */
function outcomes(parent, values, parentRuns = true) {
  return stepsOf(parent).flatMap((step) => {
    const runs = junction([parentRuns, step.guard ? truth(evaluate(step.guard.term, values)) : true], false);
    const options = (step.options ?? []).map((option) => `${option.name}=${optionText(option, values)}`).join(" ");
    return [{ step, state: runs ? "on" : runs === false ? "off" : "undecided", options }, ...outcomes(step, values, runs)];
  });
}

function optionText(option, values) {
  const value = evaluate(option.term, values);
  return value === undefined ? option.text : spellValue(option, value) || '""';
}

/** For each step, a key of EFFECTS or nothing. */
function effects(before, after) {
  return after.map(({ step, state, options }, index) => {
    const was = before[index];
    if (step.kind === "nest") return undefined;
    if (state === was.state) return state !== "off" && options !== was.options ? "altered" : undefined;
    return { on: "added", off: "removed", undecided: was.state === "off" ? "mayAdd" : "mayRemove" }[state];
  });
}

/** The elements are made once and then only updated, so that a switch moves nothing but what it changes. */
class Lane {
  rows = [];

  constructor(pipeline) {
    this.element = h("div.lane", this.#draw(pipeline));
  }

  #draw(parent) {
    return stepsOf(parent).map((step) => {
      if (step.kind === "nest") {
        const nest = h("div.nest", h("div.heading", step.ops?.join(" | ") || "any op", guardOf(step)));
        this.rows.push(nest);
        nest.append(...this.#draw(step));
        return nest;
      }
      const what = step.kind === "pass" ? passChip(step.name) : h("span.chip.open", `${step.kind === "slot" ? "open slot" : "not understood"}: ${step.name}`);
      const behind = step.behind && h("span.note", "runs ", step.behind.map((name, index) => [index > 0 && ", ", pipelineLink(name)]));
      const row = h("div.step", { tabindex: -1 }, h("div.what", what, h("span.state"), h("span.note.options"), guardOf(step), behind), briefPlace(step.at));
      this.rows.push(row);
      return step.steps ? h("div", row, h("div.nest", h("div.heading", "its body"), this.#draw(step))) : row;
    });
  }

  show(now, changes) {
    now.forEach(({ step, state, options }, index) => {
      const [row, effect] = [this.rows[index], changes[index]];
      row.className = step.kind === "nest" ? `nest ${state}` : `step ${step.kind} ${state} ${effect ?? ""}`;
      if (step.kind === "nest") return;
      row.querySelector(".state").textContent = EFFECTS[effect]?.mark ?? (state === "on" ? "" : state);
      row.querySelector(".options").textContent = options;
    });
  }

  /** The first step in view, or nothing while the start of the lane is. */
  topmost(pane) {
    const { top } = pane.getBoundingClientRect();
    return this.element.getBoundingClientRect().top < top ? this.rows.find((row) => row.matches(".step") && row.getBoundingClientRect().top >= top) : undefined;
  }

  /** Names the steps with each effect. A name leads to its row; one that recurs, to each of its rows in turn. */
  summary(now, changes) {
    return Object.entries(EFFECTS).map(([effect, { verb }]) => {
      const indexes = [...changes.keys()].filter((index) => changes[index] === effect);
      const buttons = [...groupBy(indexes, (index) => now[index].step.name)].map(([name, same]) => {
        const jump = () => {
          reveal(this.element.parentElement, this.rows[same[0]]);
          this.rows[same[0]].focus({ preventScroll: true });
          same.push(same.shift());
        };
        return h("button.chip", { onclick: jump, title: "Show in the lane" }, name, same.length > 1 && ` ×${same.length}`);
      });
      return indexes.length > 0 && h(`div.chips.${effect}`, h("b", `${verb} ${indexes.length}`), buttons);
    }).filter(Boolean);
  }
}

function guardOf(step) {
  return [step.guard && h("span.guard", `if ${step.guard.text}`), step.repeats && h("span.guard", step.repeats)];
}
