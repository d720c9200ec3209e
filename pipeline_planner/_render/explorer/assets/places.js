// Keeps the reader's place: what is scrolled where, and what has the focus.

const PANES = ["main", ".split > .list", ".split > .canvas", ".split > .page", ".split > aside", ".picture"];
const FOCUSABLE = "main :is(a[href], button, input, select, h1)";

/** The place in each entry of the history that has been left, by the number in the entry's state. */
const PLACES = new Map();
let currentEntry;

function currentPlace() {
  const scrolled = PANES.map((pane) => document.querySelector(pane)).map((pane) => [pane?.scrollLeft ?? 0, pane?.scrollTop ?? 0]);
  const opened = [...document.querySelectorAll("details")].map((details) => details.open);
  return { scrolled, opened, focused: [...document.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement) };
}

function scrollPanes(place, panes = PANES) {
  for (const pane of panes) document.querySelector(pane)?.scrollTo(...place.scrolled[PANES.indexOf(pane)]);
}

function restorePlace(place) {
  document.querySelectorAll("details").forEach((details, index) => (details.open = place.opened[index]));
  scrollPanes(place);
  document.querySelectorAll(FOCUSABLE)[place.focused]?.focus({ preventScroll: true });
}

/** Notes `left` as the place in the previous entry. Returns the place in the current one, if it has been seen before. */
function enterEntry(left) {
  if (currentEntry !== undefined) PLACES.set(currentEntry, left);
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  currentEntry = history.state.entry;
  return PLACES.get(currentEntry) ?? history.state.place;
}

/** Runs `change`, then scrolls `pane` so that `anchor` is where it was on the screen. */
function holdingStill(pane, anchor, change) {
  const top = anchor?.getBoundingClientRect().top;
  change();
  if (anchor) pane.scrollTop += anchor.getBoundingClientRect().top - top;
}

/** Scrolls an element to the middle of its pane unless it is in view. scrollIntoView would also move where Tab starts. */
function reveal(pane, element) {
  if (!pane || !element) return;
  const [outer, inner] = [pane, element].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
}

history.scrollRestoration = "manual";
addEventListener("beforeunload", () => history.replaceState({ ...history.state, place: currentPlace() }, ""));
