// Decides guards, as _pipelines/terms.py does. `undefined` stands for what only the running compiler knows.

const OPERATORS = new Map(Object.entries({
  "==": (a, b) => sameValue(a, b),
  "!=": (a, b) => !sameValue(a, b),
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (Number.isInteger(a) && Number.isInteger(b) ? Math.trunc(a / b) : a / b),
  "%": (a, b) => a % b,
  "!": (a) => !truth(a),
  list: (...items) => items,
  size: (sequence) => sequence?.length,
  empty: (sequence) => (sequence?.length === undefined ? undefined : sequence.length === 0),
  at: (sequence, index) => sequence?.[index] ?? "",
  contains: (sequence, item) => sequence?.includes?.(item),
}));

function sameValue(a, b) {
  const comparable = (value) => JSON.stringify(typeof value === "boolean" ? Number(value) : value);
  return comparable(a) === comparable(b);
}

function truth(value) {
  return value === undefined ? undefined : typeof value === "string" || Boolean(value);
}

/** True, false or undefined: `decisive` if any condition is, as false is for `&&`. */
function junction(conditions, decisive) {
  if (conditions.includes(decisive)) return decisive;
  return conditions.includes(undefined) ? undefined : !decisive;
}

/** `values` maps `settingKey` to a value. */
function evaluate(term, values) {
  if (term === null || typeof term !== "object") return term;
  if ("setting" in term) return values.get(settingKey(term.kind, term.setting));
  if ("unknown" in term) return undefined;
  const operands = term.args.map((operand) => evaluate(operand, values));
  if (term.op === "&&" || term.op === "||") return junction(operands.map(truth), term.op === "||");
  if (term.op === "?:") {
    const [condition, then, otherwise] = operands;
    return condition === undefined ? (then === otherwise ? then : undefined) : truth(condition) ? then : otherwise;
  }
  return operands.includes(undefined) ? undefined : OPERATORS.get(term.op)?.(...operands);
}

function settingKey(kind, name) {
  return kind === "flag" ? `--${name}` : name;
}

/** What the text of a switch means for its setting. */
function parseValue(setting, text) {
  const scalar = (item) => {
    const choice = setting.choices.find(([spelled]) => spelled === item);
    if (choice) return choice[1];
    if (setting.type === "bool") return item === "true";
    if (setting.type !== "int" && setting.type !== "float") return item;
    return item === "" || Number.isNaN(Number(item)) ? undefined : Number(item);
  };
  return setting.type === "list" ? text.split(",").filter(Boolean).map(scalar) : scalar(text);
}

function spellValue(setting, value) {
  if (Array.isArray(value)) return value.map((item) => spellValue(setting, item)).join(",");
  return setting.choices.find(([, meaning]) => meaning === value)?.[0] ?? String(value ?? "");
}
