// What the search and the tables share: spelling, and a state that lives in the address.

const charClass = (ranges) => ranges.map((ends) => ends.join("-")).join("");
const LETTERS = new Map(SPELLING.letters);
const RESPELT = new RegExp(`[${charClass(SPELLING.ignored)}${[...LETTERS.keys()].join("")}]`, "gu");

// As `fold` in text/topic/fold.rs.
function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase();
  return plain.replace(RESPELT, (char) => LETTERS.get(char) ?? "").normalize("NFC");
}

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const state = new URLSearchParams(location.search);

function remember(search, saved) {
  try {
    history.replaceState(saved, "", search);
  } catch {
    // Browsers limit how often a page may do this. The next change makes up for it.
  }
}

// An empty value takes its key out.
function change(values) {
  for (const [key, value] of Object.entries(values)) value ? state.set(key, value) : state.delete(key);
  remember(`?${state}`, null);
}

// After Back, the browser would scroll before the rows are there.
addEventListener("click", (event) => event.target.closest("a") && remember(location.href, { top: scrollY }));
const scrollBack = () => history.state?.top && scrollTo(0, history.state.top);
