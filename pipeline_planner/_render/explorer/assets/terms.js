// Decides guards, as _pipelines/terms.py does. `undefined` stands for what only the running compiler knows.

class Enumerator extends String {
  constructor(name, number) {
    super(name);
    this.number = number ?? undefined;
  }
}

const OPERATORS = new Map(Object.entries({
  "==": equals,
  "!=": (a, b) => negation(equals(a, b)),
  "<": onNumbers((a, b) => a < b),
  "<=": onNumbers((a, b) => a <= b),
  ">": onNumbers((a, b) => a > b),
  ">=": onNumbers((a, b) => a >= b),
  "+": (a, b) => (typeof a === "string" && typeof b === "string" ? a + b : onNumbers((x, y) => x + y)(a, b)),
  "-": onNumbers((a, b) => a - b),
  "*": onNumbers((a, b) => a * b),
  "/": onNumbers((a, b) => (Number.isInteger(a) && Number.isInteger(b) ? Math.trunc(a / b) : a / b)),
  "%": onNumbers((a, b) => a % b),
  "!": (a) => !truth(a),
  list: (...items) => items,
  size: (sequence) => sequence?.length,
  empty: (sequence) => (sequence?.length === undefined ? undefined : sequence.length === 0),
  at: (sequence, index) => sequence?.[index] ?? "",
  contains: (sequence, item) => (Array.isArray(sequence) ? sequence.some((each) => equals(each, item)) : sequence?.includes?.(item)),
  starts_with: (text, start) => text?.startsWith?.(start),
  ends_with: (text, end) => text?.endsWith?.(end),
  find: (text, part) => text?.indexOf?.(part),
  take_front: (text, count) => text?.slice?.(0, count),
  drop_front: (text, count) => text?.slice?.(count),
  drop_back: (text, count) => text?.slice?.(0, text.length - count),
}));

function onNumbers(operator) {
  return (...operands) => {
    const numbers = operands.map((value) => (value instanceof Enumerator ? value.number : value));
    return numbers.every((value) => ["number", "boolean"].includes(typeof value)) ? operator(...numbers.map(Number)) : undefined;
  };
}

function equals(a, b) {
  const isText = (value) => typeof value === "string" || value instanceof Enumerator;
  if (isText(a) && isText(b)) return String(a) === String(b);
  return a === null || b === null ? a === b : onNumbers((x, y) => x === y)(a, b);
}

function negation(condition) {
  return condition === undefined ? undefined : !condition;
}

function truth(value) {
  if (value instanceof Enumerator) return value.number !== 0;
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
  if ("enumerator" in term) return new Enumerator(term.enumerator, term.number);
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
  return kind === "flag" && !/^[A-Z\d]+_[A-Z\d_]*$/.test(name) ? `--${name}` : name;
}

const BOOLEANS = new Map([["", true], ["true", true], ["1", true], ["false", false], ["0", false]]);

/** What a setting takes, if `text` is not such a value. */
function expectation(setting, text) {
  const choices = setting.choices.map(([spelled]) => spelled);
  const items = setting.type === "list" ? text.split(",").filter(Boolean) : [text];
  if (choices.length) return items.every((item) => choices.includes(item)) ? undefined : `one of ${choices.join(", ")}`;
  if (setting.type === "bool" && !BOOLEANS.has(text.toLowerCase())) return "true or false";
  if (setting.type === "int" && !/^(-?(0|[1-9]\d*)|0x[\da-f]+)$/i.test(text)) return "a whole number";
  if (setting.type === "float" && !/^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text)) return "a number";
  return undefined;
}

/** What a text that meets the `expectation` means for its setting. */
function parseValue(setting, text) {
  const scalar = (item) => {
    const choice = setting.choices.find(([spelled]) => spelled === item);
    if (choice) return evaluate(choice[1]);
    if (setting.type === "bool") return BOOLEANS.get(item.toLowerCase());
    const isNumber = ["int", "float"].includes(setting.type) || (typeof setting.default === "number" && /^\d+$/.test(item));
    return isNumber ? Number(item) : item;
  };
  return setting.type === "list" ? text.split(",").filter(Boolean).map(scalar) : scalar(text);
}

function spellValue(setting, value) {
  if (Array.isArray(value)) return value.map((item) => spellValue(setting, item)).join(",");
  return setting.choices.find(([, meaning]) => equals(evaluate(meaning), value))?.[0] ?? String(value ?? "");
}
