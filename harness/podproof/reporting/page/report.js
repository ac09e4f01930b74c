// The part of the URL after # holds the whole view: "case-id?text=...&suite=...&hide=passed".
const filters = document.getElementById("filters");
const boxes = [...filters.querySelectorAll("[name=outcome]")];
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  text: [...element.querySelectorAll(".searched")].map((part) => part.textContent).join(" ").toLowerCase(),
}));

function applyFilters() {
  const chosen = new FormData(filters);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  for (const { element, text } of cases) {
    element.hidden = !(
      chosen.getAll("outcome").includes(element.dataset.outcome) &&
      ["", element.dataset.suite].includes(chosen.get("suite")) &&
      words.every((word) => text.includes(word))
    );
  }
  const shown = cases.filter(({ element }) => !element.hidden).length;
  filters.elements.shown.value = `${shown} of ${cases.length} shown`;
}

function storeFilters() {
  const query = new URLSearchParams();
  for (const name of ["text", "suite"]) {
    if (filters.elements[name].value) query.set(name, filters.elements[name].value);
  }
  for (const box of boxes.filter((box) => !box.checked)) query.append("hide", box.value);
  history.replaceState(null, "", `#?${query}`);
  applyFilters();
}

function followUrl() {
  const [id, rest] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(rest);
  filters.elements.text.value = query.get("text") ?? "";
  filters.elements.suite.value = query.get("suite") ?? "";
  filters.elements.suite.selectedIndex = Math.max(0, filters.elements.suite.selectedIndex);
  for (const box of boxes) box.checked = !query.getAll("hide").includes(box.value);
  applyFilters();
  const target = cases.find(({ element }) => element.id === id)?.element;
  if (target) {
    target.open = true;
    target.scrollIntoView();
    target.querySelector("summary").focus();
  }
}

async function copyCommand(button) {
  const command = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // A page that is served over plain HTTP has no clipboard.
  }
}

filters.addEventListener("input", storeFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const type of ["hashchange", "pageshow"]) addEventListener(type, followUrl);
for (const button of document.querySelectorAll(".rerun button")) {
  button.addEventListener("click", () => copyCommand(button));
}
if (matchMedia("(max-width: 40rem)").matches) {
  for (const text of document.querySelectorAll(".as-text")) text.open = true;
}
// The browser keeps a focused row clear of the sticky bar, whose height depends on the window.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--bar", `${filters.offsetHeight}px`);
}).observe(filters);
followUrl();
